package dev.flywheel.cache.range;

import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.item.EntryKey;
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
      @Nullable Set<EntryKey> partitions, long visibleAt, @Nullable Lifetime checked) {
    boolean concerns(EntryKey partition, Walk walk) {
      return (partitions == null || partitions.contains(partition))
          && walk.usesRangesBornBy(visibleAt);
    }
  }

  private final Map<EntryKey, Unplaced> items = new HashMap<>();

  /** Those of them that only writes of unknown outcome have moved. */
  private final Set<EntryKey> unconfirmed = new HashSet<>();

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
    unconfirmed.remove(item);
  }

  /** Whether it is unplaced by a change that is known to have happened. */
  boolean isConfirmed(EntryKey item) {
    return items.containsKey(item) && !unconfirmed.contains(item);
  }

  int unconfirmedCount() {
    return unconfirmed.size();
  }

  void forgetUnconfirmed() {
    items.keySet().removeAll(unconfirmed);
    unconfirmed.clear();
  }

  void confirm(EntryKey item) {
    unconfirmed.remove(item);
  }

  void unconfirm(EntryKey item) {
    if (items.containsKey(item)) {
      unconfirmed.add(item);
    }
  }

  /**
   * Whether a walk may lack an item that is unplaced by a change which is known to have happened.
   */
  boolean mayLackConfirmed(EntryKey partition, Walk walk) {
    return items.entrySet().stream()
        .anyMatch(
            one -> !unconfirmed.contains(one.getKey()) && one.getValue().concerns(partition, walk));
  }

  /** Adds to a walk the items that it must read first. */
  void check(EntryKey partition, Walk walk, long now, long maxAge) {
    items.forEach(
        (item, unplaced) -> {
          Lifetime checked = unplaced.checked;
          if (unplaced.concerns(partition, walk)) {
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
    unconfirmed.retainAll(items.keySet());
  }

  int size() {
    return items.size();
  }

  private void put(
      EntryKey item,
      @Nullable Set<EntryKey> partitions,
      long visibleAt,
      @Nullable Lifetime checked) {
    unconfirmed.remove(item);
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
