package dev.flywheel.cache.range;

import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.paging.KeyBytes;
import dev.flywheel.protocol.paging.KeyRange;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The last change to each item that a lagging index may lack. Guarded by its shard's lock. */
final class RecentChanges {
  /** Stands for the partition of {@link Place#ANYWHERE}. */
  private static final long ANY_PARTITION = 0;

  /** Stands for a sort key that is unknown. No sort key starts like this. */
  private static final KeyRange ANY_SORT_KEY = KeyRange.of(new byte[] {1});

  /** The generation is the index's. If that has ended, the item may have changed again. */
  private record Noted(RowChange change, Generation generation, int weight) {
    RowChange current() {
      return generation.isCurrent() ? change : change.untrusted();
    }
  }

  /** By the item's id, oldest first. */
  private final Map<Long, Noted> byItem = new LinkedHashMap<>();

  /** By the ids of the partition and the item, with the sort key between them. */
  private final NavigableMap<byte[], Noted> byPlace = new TreeMap<>(Arrays::compareUnsigned);

  private final RangeCaches shared;

  RecentChanges(RangeCaches shared) {
    this.shared = shared;
  }

  /** The changes that one fill's page may lack. Each visit goes on while its action gives true. */
  final class View {
    private final RangeFill fill;
    private final long now;

    View(RangeFill fill, long now) {
      this.fill = fill;
      this.now = now;
    }

    @Nullable RowChange of(EntryKey item) {
      Noted noted = byItem.get(item.id());
      return noted != null && noted.change.item().equals(item) ? missing(noted) : null;
    }

    /** Visits those that are, or may be, at these sort keys, in the query's order. */
    void forEachAt(KeyRange sortKeys, Predicate<RowChange> action) {
      visit(fill.query.partition.id(), sortKeys, action);
    }

    /** Visits those that may be anywhere in the query's partition. */
    void forEachUnplaced(Predicate<RowChange> action) {
      forEachAt(ANY_SORT_KEY, action);
      visit(ANY_PARTITION, ANY_SORT_KEY, action);
    }

    private void visit(long partition, KeyRange sortKeys, Predicate<RowChange> action) {
      if (sortKeys.isEmpty()) {
        return;
      }
      NavigableMap<byte[], Noted> some =
          byPlace.subMap(
              in(partition, sortKeys.from()).bytes(),
              true,
              in(partition, sortKeys.to()).bytes(),
              false);
      boolean forward = fill.query.direction == Direction.FORWARD;
      for (Noted noted : (forward ? some : some.descendingMap()).values()) {
        RowChange change = missing(noted);
        if (change != null && !action.test(change)) {
          return;
        }
      }
    }

    /** A row is trusted only while it is as young as the fill's readers and the settings ask. */
    private @Nullable RowChange missing(Noted noted) {
      RowChange change = noted.current();
      Lifetime ofRow = change.lifetime();
      if (change.visibleAt() - fill.startedAt <= 0) {
        return null;
      }
      boolean tooOld =
          ofRow != null
              && (now - ofRow.bornAt() >= fill.maxAge
                  || (ofRow.isBrief() && ofRow.hasExpired(now)));
      return tooOld ? change.untrusted() : change;
    }
  }

  /** By the item's id alone, which is all that a peer tells. */
  @Nullable RowChange find(long item) {
    Noted noted = byItem.get(item);
    return noted == null ? null : noted.current();
  }

  /**
   * Remembers a change, in place of any earlier one to the item. When room is short it keeps only
   * where the item may be.
   *
   * @return false if there was no room even for that
   */
  boolean add(RowChange change, Generation generation) {
    Noted earlier = remove(change.item().id());
    if (earlier == null
        ? !shared.hasRoomForChanges()
        : !earlier.change.item().equals(change.item())) {
      return false;
    }
    RowChange kept = shared.hasRoomForRows() ? change : change.unknownIn(change.places());
    Noted noted = new Noted(kept, generation, kept.weight());
    byItem.put(kept.item().id(), noted);
    shared.recentChangesGrew(noted.weight);
    kept.places().forEach(place -> byPlace.put(keyOf(place, kept.item()), noted));
    return true;
  }

  /** Forgets those that a read which started at this time is sure to show. */
  void forgetVisibleAt(long time) {
    while (!byItem.isEmpty()) {
      RowChange oldest = byItem.values().iterator().next().change;
      if (oldest.visibleAt() - time > 0) {
        return;
      }
      var unused = remove(oldest.item().id());
    }
  }

  void clear() {
    byItem.values().forEach(noted -> shared.recentChangesGrew(-noted.weight));
    byItem.clear();
    byPlace.clear();
  }

  private @Nullable Noted remove(long item) {
    Noted noted = byItem.remove(item);
    if (noted != null) {
      shared.recentChangesGrew(-noted.weight);
      noted.change.places().forEach(place -> byPlace.remove(keyOf(place, noted.change.item())));
    }
    return noted;
  }

  private static byte[] keyOf(Place place, EntryKey item) {
    long partition = place.partition() == null ? ANY_PARTITION : place.partition().id();
    return in(partition, Objects.requireNonNullElse(place.sortKey(), ANY_SORT_KEY.from()))
        .int64(item.id())
        .bytes();
  }

  private static KeyBytes in(long partition, byte[] sortKey) {
    return new KeyBytes().int64(partition).part(sortKey, 0, sortKey.length);
  }
}
