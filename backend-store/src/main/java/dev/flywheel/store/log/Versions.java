package dev.flywheel.store.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.protocol.value.Item;
import dev.flywheel.store.catalog.Replication;
import dev.flywheel.store.catalog.Version;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.ItemCodec;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.RowKey;
import dev.flywheel.store.disk.Rows;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The version of each item that has been written in a global table. A deleted item keeps its row
 * for good, so that no older write can bring it back, however late it arrives.
 */
public final class Versions {
  private Versions() {}

  public static @Nullable Version of(Rows rows, Replication replication, byte[] rowKey) {
    byte[] row = rows.get(keyOf(replication, rowKey));
    if (row == null) {
      return null;
    }
    return new Version(
        ByteBuffer.wrap(row).getLong(), new String(row, Long.BYTES + 1, row[Long.BYTES], UTF_8));
  }

  public static void put(
      Batch batch, Replication replication, byte[] rowKey, Version version, Item key) {
    byte[] region = version.region().getBytes(UTF_8);
    byte[] encoded = ItemCodec.encode(key);
    ByteBuffer row = ByteBuffer.allocate(Long.BYTES + 1 + region.length + encoded.length);
    batch.put(
        keyOf(replication, rowKey),
        row.putLong(version.stamp()).put((byte) region.length).put(region).put(encoded).array());
  }

  /** The item's key in one of these rows. */
  public static Item itemKeyIn(byte[] row) {
    return ItemCodec.read(ByteBuffer.wrap(row).position(Long.BYTES + 1 + row[Long.BYTES]));
  }

  private static byte[] keyOf(Replication replication, byte[] rowKey) {
    return RowKey.under(Keyspace.VERSIONS.of(replication.id()), rowKey).bytes();
  }
}
