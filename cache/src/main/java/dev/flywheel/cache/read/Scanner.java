package dev.flywheel.cache.read;

import dev.flywheel.cache.entry.EntryKey;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import org.jspecify.annotations.Nullable;

/** What one pass over an eventually consistent read has found, without building a tree. */
sealed interface Scanner permits ItemScanner, PageScanner {
  String tableName();

  ReturnConsumedCapacity capacity();

  /** The entry's key, or null if the request does not fit the table. */
  @Nullable EntryKey key(CachedTable table);

  static @Nullable ReturnConsumedCapacity capacityOf(String text) {
    return switch (text) {
      case "NONE" -> ReturnConsumedCapacity.NONE;
      case "TOTAL" -> ReturnConsumedCapacity.TOTAL;
      case "INDEXES" -> ReturnConsumedCapacity.INDEXES;
      default -> null;
    };
  }
}
