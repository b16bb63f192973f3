package dev.flywheel.cache.range;

import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.value.Item;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts a filled page into a collection, and lays over it the changes that it may lack. */
final class PageMerge {
  private final ItemCollection collection;
  private final RangeQuery query;
  private final boolean hasTies;
  private final List<Slot> slots = new ArrayList<>();

  /** The keys that the query has to walk. */
  private KeyRange keys;

  /** Those that the new range covers. */
  private KeyRange span;

  // The sort key and rank of the last row placed.
  private byte @Nullable [] sortKey;
  private long rank;

  /** What a walk of the merged page needs to know. */
  record Merged(KeyRange keys, @Nullable LongPage longPage) {}

  private PageMerge(ItemCollection collection, RangeQuery query) {
    this.collection = collection;
    this.query = query;
    hasTies = collection.owner().hasTies();
    keys = query.bounds;
    span = query.bounds;
  }

  /** The query is the fill's own, with the limit that was sent. */
  static Merged merge(
      ItemCollection collection,
      RangeQuery query,
      FilledPage page,
      Lifetime lifetime,
      Collection<RowChange> overlay,
      CollectionSet.Ties ties,
      long now) {
    PageMerge merge = new PageMerge(collection, query);
    merge.begin();
    page.rows().forEach(merge::place);
    merge.end(page);
    merge.store(page, lifetime, overlay);
    LongPage longPage = merge.noteIfLong(page, lifetime);
    overlay.forEach(change -> collection.owner().apply(change, ties, now));
    return new Merged(merge.keys, longPage);
  }

  /** The start key's slot, if it has one whose place among tied rows is known. */
  static @Nullable Slot slotAt(ItemCollection collection, RangeQuery.Start start) {
    Place place = new Place(collection.partition, start.sortKey());
    for (Slot slot : collection.owner().slotsOf(start.item())) {
      if (place.holds(slot) && collection.isOrdered(start.sortKey())) {
        return slot;
      }
    }
    return null;
  }

  private void begin() {
    RangeQuery.Start start = query.start;
    if (start == null) {
      return;
    }
    if (!hasTies) {
      keys = query.direction.after(keys, KeyRange.of(start.sortKey()));
      span = keys;
      return;
    }
    Slot anchor = slotAt(collection, start);
    boolean anchored = anchor != null && !Ranks.isUnranked(anchor.position);
    if (anchor == null || !anchored) {
      // We cannot tell how the page lies among the tied rows that we hold, so it replaces them. A
      // hole marks its start, so that the same request finds it again.
      collection.erase(KeyRange.of(start.sortKey()));
      anchor =
          new Slot(collection, Ranks.position(start.sortKey(), Ranks.FIRST), start.item(), null);
      slots.add(anchor);
    }
    keys = query.direction.after(keys, anchor.cell());
    span = anchored ? keys : query.direction.from(keys, anchor.cell());
    sortKey = start.sortKey();
    rank = Ranks.rankOf(anchor.position);
  }

  private void place(FilledPage.Row row) {
    byte[] position = row.sortKey();
    if (hasTies) {
      rank = Arrays.equals(sortKey, row.sortKey()) ? rank + query.direction.step() : Ranks.FIRST;
      sortKey = row.sortKey();
      position = Ranks.position(sortKey, rank);
    }
    slots.add(new Slot(collection, position, row.item(), row.bytes()));
  }

  private void end(FilledPage page) {
    if (page.lastKey() == null) {
      return;
    }
    Slot last = slots.get(slots.size() - 1);
    span = query.direction.through(span, last.cell());
    if (sortKey != null) {
      // What we hold of the tied rows beyond the page stands only if it follows the same row.
      Slot held = slotAt(collection, new RangeQuery.Start(last.item, sortKey));
      if (held == null || !Arrays.equals(held.position, last.position)) {
        collection.erase(query.direction.after(KeyRange.of(sortKey), last.cell()));
      }
    }
  }

  private void store(FilledPage page, Lifetime lifetime, Collection<RowChange> overlay) {
    if (span.isEmpty()) {
      return;
    }
    collection.erase(span);
    Set<EntryKey> changed = overlay.stream().map(RowChange::item).collect(Collectors.toSet());
    for (Slot slot : slots) {
      if (slot.row != null && !changed.contains(slot.item)) {
        forgetElsewhere(slot.item);
      }
    }
    if (query.direction == Direction.BACKWARD) {
      Collections.reverse(slots);
    }
    collection.add(span, slots, lifetime, query.json).unseen = page.unseen();
  }

  /**
   * An outside write has moved the item, and we cannot tell which of the two reads is the newer.
   */
  private void forgetElsewhere(EntryKey item) {
    CollectionSet set = collection.owner();
    for (Slot other : set.slotsOf(item)) {
      if (other.row != null) {
        set.erase(other);
        if (!other.collection.equals(collection)) {
          set.removeIfEmpty(other.collection);
        }
      }
    }
  }

  private @Nullable LongPage noteIfLong(FilledPage page, Lifetime lifetime) {
    if (!page.isLong(query.limit())) {
      if (!collection.longPages.isEmpty()) {
        collection.longPages =
            collection.longPages.stream().filter(old -> !old.isDisprovedBy(span)).toList();
      }
      return null;
    }
    Direction direction = query.direction;
    Item cutAt = page.isCutShort(query.limit()) ? page.lastKey() : null;
    LongPage noted = new LongPage(direction, direction.through(keys, span), cutAt, lifetime);
    collection.longPages =
        Stream.concat(
                Stream.of(noted),
                collection.longPages.stream().filter(other -> !other.beginsWith(keys, direction)))
            .limit(LongPage.KEPT)
            .toList();
    return noted;
  }
}
