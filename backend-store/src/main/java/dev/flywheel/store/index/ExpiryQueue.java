package dev.flywheel.store.index;

import static java.util.Objects.requireNonNull;

import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.value.AttributeValue.N;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.TableDefinition;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.ItemCodec;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.RowKey;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An index of a table's items by the second at which they expire. */
public final class ExpiryQueue {
  private static final BigDecimal NEVER = BigDecimal.valueOf(Long.MAX_VALUE);

  private ExpiryQueue() {}

  /** The epoch second at which the item expires, or 0 if it never does. */
  public static long expiryOf(TableDefinition.TimeToLive ttl, @Nullable Item item) {
    return item != null
            && item.get(ttl.attribute()) instanceof N time
            && time.value().signum() > 0
            && time.value().compareTo(NEVER) < 0
        ? time.value().longValue()
        : 0;
  }

  /**
   * Moves an item's entry, and returns its new second or 0. Once the batch is written, the caller
   * passes that to {@link #announce}.
   */
  public static long move(Batch batch, Table table, @Nullable Item before, @Nullable Item after) {
    TableDefinition.TimeToLive ttl = table.definition().timeToLive();
    if (ttl == null) {
      return 0;
    }
    long from = expiryOf(ttl, before);
    long to = expiryOf(ttl, after);
    if (from == to) {
      return 0;
    }
    if (before != null && from != 0) {
      batch.delete(rowKey(table, ttl, from, before));
    }
    if (after != null && to != 0) {
      batch.put(rowKey(table, ttl, to, after), ItemCodec.encode(table.key().keyOf(after)));
    }
    return to;
  }

  /** Tells the sweeper of an entry that can now be read. */
  public static void announce(Table table, long second) {
    if (second != 0) {
      table.earliestExpiry().accumulateAndGet(second, Math::min);
    }
  }

  /** The entries from a second on. Each holds its item's key. */
  public static KeyRange from(TableDefinition.TimeToLive ttl, long second) {
    return new KeyRange(
        Keyspace.EXPIRIES.of(ttl.id()).int64(second).bytes(),
        Keyspace.EXPIRIES.of(ttl.id()).range().to());
  }

  public static long secondIn(byte[] rowKey) {
    return ByteBuffer.wrap(rowKey).getLong(RowKey.BODY);
  }

  private static byte[] rowKey(
      Table table, TableDefinition.TimeToLive ttl, long second, Item item) {
    return Keyspace.EXPIRIES
        .of(ttl.id())
        .int64(second)
        .values(requireNonNull(table.key().values(item)))
        .bytes();
  }
}
