package dev.flywheel.cache.range;

import dev.flywheel.cache.item.EntryKey;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Items that have changed and may now be in a collection that has no hole for them, as after an
 * update of an index key that returned nothing. That collection's readers must read them first.
 */
final class UnplacedItems {
  /**
   * One such item.
   *
   * @param partition where it may be; null for anywhere
   * @param visibleAt ranges that were filled after this have it in its place
   */
  private record Unplaced(@Nullable EntryKey partition, long visibleAt) {}

  private final Map<EntryKey, Unplaced> items = new HashMap<>();

  /** The item may be in this partition, or in any if that is null. Says if it now may be in any. */
  boolean add(EntryKey item, @Nullable EntryKey partition, long visibleAt) {
    Unplaced earlier = items.get(item);
    boolean onePartition = earlier == null || Objects.equals(earlier.partition, partition);
    items.put(item, new Unplaced(onePartition ? partition : null, visibleAt));
    return !onePartition || partition == null;
  }

  void remove(EntryKey item) {
    items.remove(item);
  }

  /** Gives those that a partition's ranges may lack, if the oldest was born at this time. */
  void forEachIn(EntryKey partition, long bornAt, Consumer<EntryKey> action) {
    items.forEach(
        (item, unplaced) -> {
          if ((unplaced.partition == null || unplaced.partition.equals(partition))
              && bornAt - unplaced.visibleAt <= 0) {
            action.accept(item);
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
}
