package dev.flywheel.store.disk;

import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.value.Item;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** Changes to rows that are written together or not at all. */
public final class Batch {
  private interface Step {
    void addTo(WriteBatch rows) throws RocksDBException;
  }

  private final List<Step> steps = new ArrayList<>();
  private final IdentityHashMap<Item, byte[]> encoded = new IdentityHashMap<>(4);

  public void put(byte[] key, byte[] value) {
    steps.add(rows -> rows.put(key, value));
  }

  /** An item that goes into several rows, as with indexes that project all, is encoded once. */
  public void put(byte[] key, Item item) {
    put(key, encoded.computeIfAbsent(item, ItemCodec::encode));
  }

  public void delete(byte[] key) {
    steps.add(rows -> rows.delete(key));
  }

  public void delete(KeyRange range) {
    steps.add(rows -> rows.deleteRange(range.from(), range.to()));
  }

  public boolean isEmpty() {
    return steps.isEmpty();
  }

  void copyTo(WriteBatch rows) throws RocksDBException {
    for (Step step : steps) {
      step.addTo(rows);
    }
  }
}
