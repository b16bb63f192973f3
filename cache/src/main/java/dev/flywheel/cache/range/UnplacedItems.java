package dev.flywheel.cache.range;

import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.item.Lifetime;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Items that have changed and may now be in a collection that has no hole for them, as after an
 * update of an index key that returned nothing. That collection's readers must read them first.
 */
final class UnplacedItems {
  /**
   * One such item.
   *
   * @param partitions where it may be; null for anywhere
   * @param visibleAt ranges that were filled after this have it in its place
   * @param checked set while a write of unknown outcome may still land: the last read of the item,
   *     which must be repeated when it expires
   */
  private record Unplaced(
      @Nullable Set<EntryKey> partitions, long visibleAt, @Nullable Lifetime checked) {}

  private final Map<EntryKey, Unplaced> items = new HashMap<>();

  /** The item may be in this partition, or in any if that is null. */
  void add(EntryKey item, @Nullable EntryKey partition, long visibleAt) {
    put(item, partition == null ? null : Set.of(partition), visibleAt, null);
  }

  /** The item has been read and put in its place, but may change again unheard until then. */
  void watch(EntryKey item, Set<EntryKey> partitions, long visibleAt, Lifetime checked) {
    put(item, partitions, visibleAt, checked);
  }

  /** If the item is being watched, its last read no longer counts. Returns whether it was. */
  boolean recheck(EntryKey item) {
    Unplaced watched = items.get(item);
    if (watched == null || watched.checked == null) {
      return false;
    }
    items.put(item, new Unplaced(watched.partitions, watched.visibleAt, null));
    return true;
  }

  boolean contains(EntryKey item) {
    return items.containsKey(item);
  }

  void remove(EntryKey item) {
    items.remove(item);
  }

  /** Adds to a walk the items that it must read first. */
  void check(EntryKey partition, Walk walk, long now, long maxAge) {
    items.forEach(
        (item, unplaced) -> {
          Lifetime checked = unplaced.checked;
          if ((unplaced.partitions == null || unplaced.partitions.contains(partition))
              && walk.usesRangesBornBy(unplaced.visibleAt)) {
            if (checked != null && checked.suits(now, maxAge)) {
              walk.limitTo(checked);
            } else {
              walk.addHole(item);
            }
          }
        });
  }

  /** Forgets those that only ranges older than this can lack. */
  void forgetBefore(long time) {
    items.values().removeIf(unplaced -> unplaced.visibleAt - time < 0);
  }

  int size() {
    return items.size();
  }

  private void put(
      EntryKey item,
      @Nullable Set<EntryKey> partitions,
      long visibleAt,
      @Nullable Lifetime checked) {
    Unplaced earlier = items.get(item);
    Set<EntryKey> all = partitions;
    long until = visibleAt;
    if (earlier != null) {
      all = union(partitions, earlier.partitions);
      until = earlier.visibleAt - until > 0 ? earlier.visibleAt : until;
    }
    items.put(item, new Unplaced(all, until, checked));
  }

  private static @Nullable Set<EntryKey> union(
      @Nullable Set<EntryKey> some, @Nullable Set<EntryKey> more) {
    if (some == null || more == null) {
      return null;
    }
    Set<EntryKey> all = new HashSet<>(some);
    all.addAll(more);
    return all;
  }
}
