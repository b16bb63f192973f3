package dev.flywheel.store.index;

import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.store.catalog.IndexDefinition;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.partition.HashRange;
import org.jspecify.annotations.Nullable;

/** An item's row in a secondary index. */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared with equals.
public record IndexEntry(byte[] rowKey, Item attributes) {
  /** Null if the item is absent, or has no valid key for the index. */
  public static @Nullable IndexEntry of(Table table, IndexDefinition index, @Nullable Item item) {
    if (item == null || !Keys.isIndexed(index.key(), item)) {
      return null;
    }
    return new IndexEntry(table.rowKey(index, item), index.project(table.key(), item));
  }

  public int slot() {
    return HashRange.slotOf(rowKey);
  }
}
