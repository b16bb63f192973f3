package dev.flywheel.cache.range;

import static java.util.Objects.requireNonNull;

import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.item.Evidence;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.paging.PageLimits;
import dev.flywheel.protocol.paging.PageSource;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.value.Item;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A query's way through a collection: the rows of its page, unless it met holes. */
public final class Walk {
  private final List<ItemBytes> rows = new ArrayList<>();
  private final Set<EntryKey> holes = new LinkedHashSet<>();
  private final List<Range> ranges = new ArrayList<>(2);
  private int scanned;
  private long bytes;
  private boolean full;
  private @Nullable Item cutAt;
  private @Nullable Lifetime lifetime;
  private @Nullable RangeEvidence evidence;

  private Walk() {}

  /**
   * Walks from the query's start, through ranges whose lifetimes suit its reader.
   *
   * @return null if it cannot be sure of the page, even apart from holes
   */
  static @Nullable Walk of(
      RangeShard shard, ItemCollection collection, RangeQuery query, Predicate<Lifetime> suits) {
    KeyRange keys = keysAfterStart(collection, query);
    Walk walk = new Walk();
    if (keys == null || keys.isEmpty() || !walk.cover(collection, keys, query, suits)) {
      return null;
    }
    Lifetime lifetime = requireNonNull(walk.lifetime);
    collection.owner().unplaced.forEachIn(query.partition, lifetime.bornAt(), walk.holes::add);
    walk.evidence = new RangeEvidence(shard, collection, walk.ranges, lifetime);
    return walk;
  }

  /** The rows, in the query's order and before its filter. */
  public List<ItemBytes> rows() {
    return rows;
  }

  /** The items that must be read before the page is known. */
  public Set<EntryKey> holes() {
    return holes;
  }

  /** The size of the rows, as DynamoDB counts it. */
  public long bytes() {
    return bytes;
  }

  /** It must have met no holes. */
  public Page page(PageSource source) {
    if (full) {
      ItemBytes lastKey = rows.isEmpty() ? null : rows.get(rows.size() - 1).retain(source::isKey);
      return new Page(rows, lastKey, bytes);
    }
    return new Page(rows, cutAt == null ? null : ItemBytes.of(cutAt), bytes);
  }

  public Evidence evidence() {
    return requireNonNull(evidence);
  }

  /** Shortens the life of its evidence, for a reader with a shorter lifetime than the ranges'. */
  public void shorten(Lifetime shorter) {
    requireNonNull(evidence).shorten(shorter);
  }

  /**
   * Returns false at a gap, and near 1 MB unless the backend has shown where that ends the page.
   */
  private boolean cover(
      ItemCollection collection, KeyRange keys, RangeQuery query, Predicate<Lifetime> suits) {
    Direction direction = query.direction;
    LongPage known = null;
    for (LongPage page : collection.longPages) {
      boolean same = page.isOf(keys, direction) && query.limit() <= page.maxLimit();
      known = same && suits.test(page.lifetime()) ? page : known;
    }
    KeyRange rest = keys;
    if (known != null && known.cutAt() != null) {
      rest = known.span();
      cutAt = known.cutAt();
      lifetime = known.lifetime();
    }
    while (!rest.isEmpty() && !full) {
      Range range = collection.first(rest, direction);
      if (range == null || !suits.test(range.lifetime())) {
        return false;
      }
      enter(range, query.limit());
      List<Slot> ahead = range.slotsIn(rest);
      for (int i = 0; i < ahead.size() && !full; i++) {
        Slot slot = ahead.get(direction == Direction.FORWARD ? i : ahead.size() - 1 - i);
        add(slot, query.limit());
        if (PageLimits.isNearlyFull(scanned, bytes)
            && (known == null || !known.span().contains(slot.position))) {
          return false;
        }
      }
      rest = direction.after(rest, range.bounds());
    }
    return true;
  }

  private void enter(Range range, int limit) {
    ranges.add(range);
    lifetime = lifetime == null ? range.lifetime() : lifetime.and(range.lifetime());
    int unseen = Math.min(range.unseen.rows(), limit - scanned);
    if (unseen > 0) {
      scanned += unseen;
      bytes += range.unseen.bytes() * unseen / range.unseen.rows();
      full = scanned >= limit;
    }
  }

  private void add(Slot slot, int limit) {
    if (slot.row == null) {
      holes.add(slot.item);
    } else {
      rows.add(slot.row);
      bytes += slot.row.size();
    }
    // The size ends a page only where the backend has shown it to.
    full = PageLimits.isFull(++scanned, 0, limit);
  }

  /** Null if the start key's place among tied rows is unknown. */
  private static @Nullable KeyRange keysAfterStart(ItemCollection collection, RangeQuery query) {
    RangeQuery.Start start = query.start;
    if (start == null) {
      return query.bounds;
    }
    KeyRange sameKey = KeyRange.of(start.sortKey());
    if (!collection.owner().hasTies()) {
      return query.direction.after(query.bounds, sameKey);
    }
    Slot slot = collection.slotOf(start.item(), start.sortKey());
    if (slot != null) {
      return query.direction.after(query.bounds, slot.cell());
    }
    // With no rows at its key, its place among them does not matter.
    return collection.hasNoRows(sameKey) ? query.direction.from(query.bounds, sameKey) : null;
  }
}
