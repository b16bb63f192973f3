package dev.flywheel.store.disk;

import dev.flywheel.protocol.paging.KeyRange;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Snapshot;

/**
 * Walks forward through a range of rows. It is for bulk work, so it leaves the block cache alone.
 */
public final class RowCursor implements AutoCloseable {
  private final Slice end;
  private final ReadOptions options;
  private final RocksIterator rows;
  private byte @Nullable [] key;

  RowCursor(RocksDB db, @Nullable Snapshot snapshot, KeyRange range) {
    end = new Slice(range.to());
    options =
        new ReadOptions()
            .setSnapshot(snapshot)
            .setTotalOrderSeek(true)
            .setFillCache(false)
            .setIterateUpperBound(end);
    rows = db.newIterator(options);
    rows.seek(range.from());
  }

  /** The key of the row at which it stands, or null past the last. */
  public byte @Nullable [] key() {
    if (key == null && rows.isValid()) {
      key = rows.key();
    } else if (key == null) {
      try {
        rows.status();
      } catch (RocksDBException e) {
        throw new DiskException(e);
      }
    }
    return key;
  }

  public byte[] value() {
    return rows.value();
  }

  public void next() {
    key = null;
    rows.next();
  }

  @Override
  public void close() {
    rows.close();
    options.close();
    end.close();
  }
}
