package dev.flywheel.cache.range;

import static java.util.Objects.requireNonNull;

import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.coherence.Staleness;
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
  private final List<Slot> slots = new ArrayList<>();
  private final List<ItemBytes> rows = new ArrayList<>();
  private final Set<EntryKey> holes = new LinkedHashSet<>();
  private final List<Range> ranges = new ArrayList<>(2);
  private int scanned;
  private long bytes;
  private @Nullable Lifetime lifetime;
  private long oldestRange;
  private boolean full;
  private @Nullable Item cutAt;
  private @Nullable RangeEvidence evidence;

  /** What a walk makes of pages near 1 MB, and of holes. */
  private enum Purpose {
    HIT,
    /** It ends early if changes take the page near 1 MB. */
    DRAFT,
    /** It takes a hole for what was there before writes of unknown outcome. */
    STALE
  }

  private Walk() {}

  /**
   * Walks from the query's start.
   *
   * @return null if it cannot be sure of the page
   */
  static @Nullable Walk of(ItemCollection collection, RangeQuery query, long now, long maxAge) {
    return fromStart(collection, query, Purpose.HIT, lifetime -> lifetime.suits(now, maxAge));
  }

  /** The same, for a reader who takes it in place of the backend's failure. */
  static @Nullable Walk ofStale(ItemCollection collection, RangeQuery query, Staleness staleness) {
    return fromStart(collection, query, Purpose.STALE, staleness::accepts);
  }

  /** The same, through ranges of any age. */
  static @Nullable Walk ofAnyAge(ItemCollection collection, RangeQuery query) {
    return fromStart(collection, query, Purpose.HIT, lifetime -> true);
  }

  private static @Nullable Walk fromStart(
      ItemCollection collection, RangeQuery query, Purpose purpose, Predicate<Lifetime> suits) {
    KeyRange keys = keysAfterStart(collection, query);
    if (keys == null) {
      return null;
    }
    LongPage known = null;
    for (LongPage page : collection.longPages) {
      known = page.beginsWith(keys, query.direction) && suits.test(page.lifetime()) ? page : known;
    }
    return over(collection, keys, query, known, purpose, suits);
  }

  /** Walks a page that has just been read, and ends it early if changes take it near 1 MB. */
  static @Nullable Walk ofDraft(
      ItemCollection collection, PageMerge.Merged merged, RangeQuery query) {
    return over(
        collection, merged.keys(), query, merged.longPage(), Purpose.DRAFT, lifetime -> true);
  }

  /** Walks these keys, using only the ranges that suit. */
  private static @Nullable Walk over(
      ItemCollection collection,
      KeyRange keys,
      RangeQuery query,
      @Nullable LongPage known,
      Purpose purpose,
      Predicate<Lifetime> suits) {
    Walk walk = new Walk();
    Direction direction = query.direction;
    KeyRange rest = keys;
    if (known != null && known.cutAt() != null && !direction.after(keys, known.span()).isEmpty()) {
      rest = known.span();
      walk.cutAt = known.cutAt();
      walk.limitTo(known.lifetime());
    }
    while (!rest.isEmpty()) {
      Range range = collection.first(rest, direction);
      if (range == null || !suits.test(range.lifetime())) {
        return null;
      }
      walk.enter(range, query.limit());
      List<Slot> ahead = range.slotsIn(rest);
      for (int i = 0; i < ahead.size() && !walk.full; i++) {
        Slot slot = ahead.get(direction == Direction.FORWARD ? i : ahead.size() - 1 - i);
        if (purpose == Purpose.STALE && slot.confirmed != null) {
          if (slot.confirmed.row() == null) {
            continue;
          }
          slot = new Slot(collection, slot.position, slot.item, slot.confirmed.row());
        }
        walk.add(slot, query.limit());
        if (PageLimits.isNearlyFull(walk.scanned, walk.bytes)
            && (known == null || !known.span().contains(slot.position))) {
          if (purpose != Purpose.DRAFT) {
            return null;
          }
          walk.full = true;
        }
        // The next page starts after the last row, so that row must have its true place among ties.
        if (walk.full
            && collection.owner().hasTies()
            && walk.holes.isEmpty()
            && !collection.isOrdered(Ranks.sortKeyOf(slot.position))) {
          return null;
        }
      }
      if (walk.full) {
        break;
      }
      rest = direction.after(rest, range.bounds());
    }
    if (collection.owner().hasTies() && walk.holes.isEmpty()) {
      Ranks.orderUnranked(walk.slots, direction);
    }
    walk.slots.forEach(slot -> walk.rows.add(requireNonNull(slot.row)));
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

  /** The page's {@code LastEvaluatedKey}: null if it reached the end. */
  public @Nullable ItemBytes lastKey(PageSource source) {
    if (full) {
      return rows.isEmpty() ? null : rows.get(rows.size() - 1).retain(source::isKey);
    }
    return cutAt == null ? null : ItemBytes.of(cutAt);
  }

  /** What a walk of the shared cache rests on. */
  public Evidence evidence() {
    return requireNonNull(evidence);
  }

  /** Shortens the life of its evidence, for a reader with a shorter lifetime than the ranges'. */
  public void expireAfter(long nanos) {
    requireNonNull(evidence).expireAfter(nanos);
  }

  void restOn(RangeShard shard, ItemCollection collection) {
    evidence = new RangeEvidence(shard, collection, ranges, requireNonNull(lifetime));
  }

  /** Null if it used no range. */
  @Nullable Lifetime lifetime() {
    return lifetime;
  }

  /** False only if the walk had no keys to cover. */
  boolean usesRanges() {
    return !ranges.isEmpty();
  }

  boolean usesRangesBornBy(long time) {
    return usesRanges() && oldestRange - time <= 0;
  }

  void addHole(EntryKey item) {
    holes.add(item);
  }

  void limitTo(Lifetime other) {
    lifetime = lifetime == null ? other : lifetime.and(other);
  }

  private void enter(Range range, int limit) {
    long bornAt = range.lifetime().bornAt();
    oldestRange = ranges.isEmpty() || bornAt - oldestRange < 0 ? bornAt : oldestRange;
    ranges.add(range);
    limitTo(range.lifetime());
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
      slots.add(slot);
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
    Slot slot = PageMerge.slotAt(collection, start);
    if (slot != null) {
      return query.direction.after(query.bounds, slot.cell());
    }
    // With no rows at its key, its place among them does not matter.
    boolean alone =
        collection.covers(sameKey) && collection.firstSlot(sameKey, query.direction) == null;
    return alone ? query.direction.from(query.bounds, sameKey) : null;
  }
}
