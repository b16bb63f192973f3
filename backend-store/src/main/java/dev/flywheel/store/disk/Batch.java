package dev.flywheel.store.disk;

import java.util.ArrayList;
import java.util.List;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** Changes to rows that are written together or not at all. */
public final class Batch {
  private interface Step {
    void addTo(WriteBatch rows) throws RocksDBException;
  }

  private final List<Step> steps = new ArrayList<>();

  public void put(byte[] key, byte[] value) {
    steps.add(rows -> rows.put(key, value));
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
