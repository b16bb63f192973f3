package dev.flywheel.cache.range;

import dev.flywheel.cache.budget.HeapBudget;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.result.ItemBytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One item's place in a collection. */
final class Slot {
  /** This object, its place in its range's list, and its node and boxed key in the map of items. */
  private static final int OVERHEAD = 32 + 6 + 40 + 24;

  final ItemCollection collection;
  final byte[] position;
  final EntryKey item;

  /** Null for a hole: the item may be here, with contents that are unknown, or it may not. */
  @Nullable ItemBytes row;

  /** The next slot whose item has the same id. An item has several only while some are holes. */
  @Nullable Slot next;

  Slot(ItemCollection collection, byte[] position, EntryKey item, @Nullable ItemBytes row) {
    this.collection = collection;
    this.position = position;
    this.item = item;
    this.row = row;
  }

  /** The positions that count as this one. */
  KeyRange cell() {
    return KeyRange.of(position);
  }

  /** No sort key is a prefix of another. */
  boolean hasSortKey(byte[] sortKey) {
    return position.length >= sortKey.length
        && Arrays.equals(position, 0, sortKey.length, sortKey, 0, sortKey.length);
  }

  int weight() {

    return OVERHEAD
        + HeapBudget.ofArray(position.length)
        + item.heapBytes()
        + (row == null ? 0 : row.heapBytes());
  }
}
