package dev.flywheel.store.stream;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.store.catalog.StreamDefinition;
import dev.flywheel.store.catalog.StreamDefinition.Shard;
import dev.flywheel.store.disk.Rows;
import java.time.Duration;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A reader's place in a shard. Its text holds all its state, so it outlives a restart.
 *
 * @param after the position of the last record that the reader has passed
 * @param issuedAt in epoch milliseconds
 * @param checksum of that record, if it was stored when the iterator was issued
 */
record ShardIterator(
    String streamArn, int shardId, long after, long issuedAt, @Nullable String checksum) {
  private static final long LIFETIME = Duration.ofMinutes(15).toMillis();
  private static final Pattern TEXT =
      Pattern.compile(
          "([^|]++)\\|([0-9]{1,4})\\|([0-9]{1,16})\\|([0-9]{1,16})(?:\\|([0-9a-f]{8}))?");

  static ShardIterator issue(
      Rows rows, StreamDefinition stream, Shard shard, long after, long now) {
    return new ShardIterator(
        stream.arn(), shard.id(), after, now, checksumAt(rows, stream, shard, after));
  }

  static ShardIterator parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw DynamoException.validation("Invalid ShardIterator");
    }
    return new ShardIterator(
        parts.group(1),
        Integer.parseInt(parts.group(2)),
        Long.parseLong(parts.group(3)),
        Long.parseLong(parts.group(4)),
        parts.group(5));
  }

  String text() {
    String place = streamArn + "|" + shardId + "|" + after + "|" + issuedAt;
    return checksum == null ? place : place + "|" + checksum;
  }

  boolean isExpired(long now) {
    return now - issuedAt > LIFETIME;
  }

  /**
   * Whether the store has lost the last record that the reader passed, as when it is restarted on
   * an older copy of its folder. Later writes reuse the position, which the checksum reveals.
   */
  boolean followsLostRecord(Rows rows, StreamDefinition stream, Shard shard) {
    if (after <= shard.trimmed()) {
      return false;
    }
    String stored = checksumAt(rows, stream, shard, after);
    return stored == null || (checksum != null && !checksum.equals(stored));
  }

  private static @Nullable String checksumAt(
      Rows rows, StreamDefinition stream, Shard shard, long position) {
    byte[] record = rows.get(stream.recordKey(shard.id(), position));
    if (record == null) {
      return null;
    }
    CRC32C crc = new CRC32C();
    crc.update(record);
    return HexFormat.of().toHexDigits((int) crc.getValue());
  }
}
