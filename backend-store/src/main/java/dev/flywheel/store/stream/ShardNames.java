package dev.flywheel.store.stream;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.store.catalog.StreamDefinition;
import dev.flywheel.store.catalog.StreamDefinition.Shard;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How shards and positions are spelled for clients. */
public final class ShardNames {
  private static final Pattern SEQUENCE_NUMBER = Pattern.compile("0*+1([0-9]{16})([0-9]{4})");

  private ShardNames() {}

  /** Ids sort as their shards were made. */
  static String shardId(StreamDefinition stream, int shard) {
    return "shardId-"
        + padded(stream.createdAt() + shard, 20)
        + "-"
        + HexFormat.of().toHexDigits(stream.id());
  }

  /** Unique within a stream, and growing from a parent to its children. */
  public static String sequenceNumber(Shard shard, long position) {
    return "1" + padded(position, 16) + padded(shard.id(), 4);
  }

  static long positionOf(Shard shard, String sequenceNumber) {
    Matcher parts = SEQUENCE_NUMBER.matcher(sequenceNumber);
    if (!parts.matches() || Integer.parseInt(parts.group(2)) != shard.id()) {
      throw DynamoException.validation("Invalid SequenceNumber: it does not belong to the shard");
    }
    return Long.parseLong(parts.group(1));
  }

  private static String padded(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(width - digits.length()) + digits;
  }
}
