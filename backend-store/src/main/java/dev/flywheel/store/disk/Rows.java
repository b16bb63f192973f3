package dev.flywheel.store.disk;

import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.value.Item;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Snapshot;

/** Reads rows: the latest, or those of a snapshot. Any thread may. */
public final class Rows implements AutoCloseable {
  /** Takes a scan's rows. */
  @FunctionalInterface
  public interface Visitor {
    /** Returns whether to go on. */
    boolean visit(byte[] key, byte[] value);
  }

  private final RocksDB db;
  private final @Nullable Snapshot snapshot;
  private final ReadOptions pointReads;

  Rows(RocksDB db, @Nullable Snapshot snapshot) {
    this.db = db;
    this.snapshot = snapshot;
    this.pointReads = new ReadOptions().setSnapshot(snapshot);
  }

  public byte @Nullable [] get(byte[] key) {
    try {
      return db.get(pointReads, key);
    } catch (RocksDBException e) {
      throw new DiskException(e);
    }
  }

  public @Nullable Item item(byte[] key) {
    byte[] value = get(key);
    return value == null ? null : ItemCodec.decode(value);
  }

  /** Visits the rows in a range, and returns the key at which the visitor stopped, if it did. */
  public byte @Nullable [] scan(KeyRange range, boolean forward, Visitor visitor) {
    if (range.isEmpty()) {
      return null;
    }
    try (Slice from = new Slice(range.from());
        Slice to = new Slice(range.to());
        ReadOptions bounds =
            new ReadOptions()
                .setSnapshot(snapshot)
                .setTotalOrderSeek(!RowKey.haveOnePrefix(range))
                .setIterateLowerBound(from)
                .setIterateUpperBound(to);
        RocksIterator rows = db.newIterator(bounds)) {
      if (forward) {
        rows.seek(range.from());
      } else {
        rows.seekToLast();
      }
      while (rows.isValid()) {
        byte[] key = rows.key();
        if (!visitor.visit(key, rows.value())) {
          return key;
        }
        if (forward) {
          rows.next();
        } else {
          rows.prev();
        }
      }
      rows.status();
      return null;
    } catch (RocksDBException e) {
      throw new DiskException(e);
    }
  }

  /** The first key in a range, if it has any. */
  public byte @Nullable [] firstKey(KeyRange range) {
    return scan(range, true, (key, value) -> false);
  }

  /** For walking through two ranges side by side. The caller closes it. */
  public RowCursor cursor(KeyRange range) {
    return new RowCursor(db, snapshot, range);
  }

  public void forEach(KeyRange range, BiConsumer<byte[], byte[]> action) {
    scan(
        range,
        true,
        (key, value) -> {
          action.accept(key, value);
          return true;
        });
  }

  @Override
  public void close() {
    pointReads.close();
    if (snapshot != null) {
      db.releaseSnapshot(snapshot);
    }
  }
}
