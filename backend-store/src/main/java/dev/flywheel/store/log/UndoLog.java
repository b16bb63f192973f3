package dev.flywheel.store.log;

import dev.flywheel.protocol.value.Item;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.ItemCodec;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.RowKey;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A table's history: what each item was before each change, by item and then by stamp. An item as
 * it was at a stamp is in its first later row, or is the present item if it has none. So history
 * needs no copy to start from, and any later snapshot gives the same past.
 */
public final class UndoLog {
  /** The value of a row whose item did not exist. */
  private static final byte[] ABSENT = {};

  private UndoLog() {}

  public static void add(
      Batch batch, int historyId, byte[] rowKey, long stamp, @Nullable Item before) {
    byte[] key = RowKey.under(Keyspace.HISTORY.of(historyId), rowKey).int64(stamp).bytes();
    batch.put(key, before == null ? ABSENT : ItemCodec.encode(before));
  }

  public static long stampIn(byte[] key) {
    return ByteBuffer.wrap(key).getLong(key.length - Long.BYTES);
  }

  /** The encoded item in a row's value, or null. */
  public static byte @Nullable [] itemIn(byte[] value) {
    return value.length == 0 ? null : value;
  }
}
