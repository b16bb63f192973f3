package dev.flywheel.store.log;

import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.catalog.Stamps;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.RowKey;
import dev.flywheel.store.disk.Rows;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Changes that are to be sent elsewhere, in the order of their stamps. */
public final class ChangeQueue {
  /** How long a change waits to be sent, as long as a stream keeps its records. */
  public static final Duration RETENTION = Duration.ofHours(24);

  private ChangeQueue() {}

  public static void add(Batch batch, int owner, long stamp, byte[] rowKey, byte[] change) {
    batch.put(RowKey.under(Keyspace.CHANGES.of(owner).int64(stamp), rowKey).bytes(), change);
  }

  /** A place in the queue: after all changes with earlier stamps, and before all others. */
  public static byte[] before(int owner, long stamp) {
    return Keyspace.CHANGES.of(owner).int64(stamp).bytes();
  }

  /** The changes after a place or a change's key. */
  public static KeyRange after(int owner, byte[] place) {
    return Keyspace.CHANGES.of(owner).range().after(place, true);
  }

  /**
   * Those of them that can be read in order: a write that is still under way may have an earlier
   * stamp than one that is done. They are all in any view that is taken afterwards.
   */
  public static KeyRange settledAfter(Ledger ledger, String tableName, int owner, byte[] place) {
    long settled = ledger.settledStamp(tableName);
    ledger.synced().join();
    return new KeyRange(after(owner, place).from(), before(owner, settled));
  }

  /** How long the first change after a place has waited. */
  public static Duration waiting(Rows rows, int owner, byte[] place, long nowMillis) {
    byte[] first = rows.firstKey(after(owner, place));
    return Duration.ofMillis(
        first == null ? 0 : Math.max(0, nowMillis - Stamps.toMillis(stampIn(first))));
  }

  public static long stampIn(byte[] key) {
    return ByteBuffer.wrap(key).getLong(RowKey.BODY);
  }

  /** Has the batch remove the changes that are too old, and returns the last of them, if any. */
  public static byte @Nullable [] trim(Rows rows, Batch batch, int owner, long nowMillis) {
    KeyRange old =
        new KeyRange(
            before(owner, 0), before(owner, Stamps.ofMillis(nowMillis - RETENTION.toMillis())));
    byte[] last = rows.scan(old, false, (key, value) -> false);
    if (last != null) {
      batch.delete(old);
    }
    return last;
  }
}
