package dev.flywheel.store.write;

import static java.util.Objects.requireNonNull;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.Rows;
import dev.flywheel.store.index.IndexChange;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The sizes of the item collections that one {@link Commit} changes. A collection is a partition
 * key's items with their local index entries, and only a table with such an index keeps count.
 */
final class CollectionSizes {
  /** What each index entry adds to its item collection. */
  private static final int ENTRY_OVERHEAD = 100;

  private final Rows rows;
  private final long limit;
  private final Map<ByteBuffer, Long> changed = new HashMap<>();

  CollectionSizes(Rows rows, long limit) {
    this.rows = rows;
    this.limit = limit;
  }

  /**
   * Counts a write, and returns its collection's new size, or 0 if the table keeps no count.
   *
   * @throws DynamoException if a limited write would grow it past the limit, and then counts
   *     nothing
   */
  long grow(Target target, long itemGrowth, List<IndexChange> indexChanges, boolean limited) {
    if (!target.table().definition().hasLocalIndex()) {
      return 0;
    }
    long growth = itemGrowth;
    for (IndexChange change : indexChanges) {
      if (!change.index().global()) {
        growth += change.growth() + (long) ENTRY_OVERHEAD * change.countChange();
      }
    }
    byte[] key = rowKey(target);
    long size = sizeAt(key) + growth;
    if (limited && growth > 0 && size > limit) {
      throw new DynamoException(
          ErrorType.ITEM_COLLECTION_SIZE_LIMIT_EXCEEDED, "Collection size exceeded.");
    }
    if (growth != 0) {
      changed.put(ByteBuffer.wrap(key), size);
    }
    return size;
  }

  @SuppressWarnings("ByteBufferBackingArray") // Each key wraps a whole array.
  void addTo(Batch batch) {
    changed.forEach(
        (key, size) -> {
          if (size == 0) {
            batch.delete(key.array());
          } else {
            batch.put(key.array(), ByteBuffer.allocate(Long.BYTES).putLong(size).array());
          }
        });
  }

  private long sizeAt(byte[] key) {
    Long size = changed.get(ByteBuffer.wrap(key));
    if (size != null) {
      return size;
    }
    byte[] stored = rows.get(key);
    return stored == null ? 0 : ByteBuffer.wrap(stored).getLong();
  }

  private static byte[] rowKey(Target target) {
    Table table = target.table();
    return Keyspace.COLLECTIONS
        .of(table.definition().id())
        .values(requireNonNull(table.key().partitionValues(target.key())))
        .bytes();
  }
}
