package dev.flywheel.cache.range;

import dev.flywheel.cache.budget.HeapBudget;
import dev.flywheel.cache.item.EntryKey;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where in a table or an index an item is, or may be.
 *
 * @param partition null if it may be in any
 * @param sortKey null if it may be anywhere in its partition
 */
@SuppressWarnings("ArrayRecordComponent") // Compared by content.
record Place(@Nullable EntryKey partition, byte @Nullable [] sortKey) {
  static final Place ANYWHERE = new Place(null, null);

  boolean holds(Slot slot) {
    return sortKey != null
        && slot.collection.partition.equals(partition)
        && slot.hasSortKey(sortKey);
  }

  /** Whether it is, or may be, in this partition. */
  boolean mayBeIn(EntryKey other) {
    return partition == null || partition.equals(other);
  }

  /** Whether an item that is at the other place may be said to be at this one. */
  boolean includes(Place other) {
    return partition == null
        || (partition.equals(other.partition)
            && (sortKey == null || Arrays.equals(sortKey, other.sortKey)));
  }

  int weight() {
    return 24
        + (partition == null ? 0 : partition.heapBytes())
        + (sortKey == null ? 0 : HeapBudget.ofArray(sortKey.length));
  }
}
