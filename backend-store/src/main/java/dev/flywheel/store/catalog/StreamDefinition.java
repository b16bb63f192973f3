package dev.flywheel.store.catalog;

import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.Rows;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stream, as it is stored. It outlives its table for as long as its records do. Times are epoch
 * milliseconds.
 *
 * @param shards in order of their ids, so parents come first
 */
public record StreamDefinition(
    int id,
    String tableName,
    String label,
    KeySchema key,
    ViewType viewType,
    long createdAt,
    List<Shard> shards,
    String region) {

  /** Which images a record holds. */
  public enum ViewType {
    NEW_IMAGE,
    OLD_IMAGE,
    NEW_AND_OLD_IMAGES,
    KEYS_ONLY
  }

  /**
   * One partition's records, whose positions are consecutive. A child's follow its parent's.
   *
   * @param id its partition's
   * @param parent 0 if it has none
   * @param start the position before its first record
   * @param trimmed the position before its first record that is still kept
   * @param end the position of its last record, once it is closed
   * @param closedAt 0 while it is open
   */
  public record Shard(int id, int parent, long start, long trimmed, long end, long closedAt) {
    static Shard opened(int id, int parent, long start) {
      return new Shard(id, parent, start, start, 0, 0);
    }

    public boolean open() {
      return closedAt == 0;
    }

    public Shard trimmedTo(long position) {
      return new Shard(id, parent, start, position, end, closedAt);
    }

    Shard closed(long last, long now) {
      return new Shard(id, parent, start, trimmed, last, Math.max(1, now));
    }
  }

  public String arn() {
    return Arns.table(region, tableName) + "/stream/" + label;
  }

  public boolean enabled() {
    return shards.stream().anyMatch(Shard::open);
  }

  public @Nullable Shard shard(int shardId) {
    return shards.stream().filter(shard -> shard.id() == shardId).findFirst().orElse(null);
  }

  public StreamDefinition with(List<Shard> newShards) {
    return new StreamDefinition(
        id, tableName, label, key, viewType, createdAt, List.copyOf(newShards), region);
  }

  public byte[] recordKey(int shardId, long position) {
    return Keyspace.RECORDS.of(id).int32(shardId).int64(position).bytes();
  }

  /** The keys of a shard's records after a position. */
  public KeyRange recordsAfter(int shardId, long position) {
    return new KeyRange(recordKey(shardId, position + 1), recordKey(shardId + 1, 0));
  }

  /** The position of a shard's newest record, even if that has been trimmed. */
  public long lastPosition(Rows rows, Shard shard) {
    byte[] last = rows.scan(recordsAfter(shard.id(), shard.trimmed()), false, (k, v) -> false);
    return last == null ? shard.trimmed() : positionIn(last);
  }

  public static long positionIn(byte[] recordKey) {
    return ByteBuffer.wrap(recordKey).getLong(recordKey.length - Long.BYTES);
  }
}
