package dev.flywheel.cache.range;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Where rows can be tied, a slot's position is its sort key and then a rank. Ranks follow the order
 * in which a fill saw the tied rows.
 */
final class Ranks {
  /** The rank of the first row seen. Fills count up or down from it. */
  static final long FIRST = 1L << 61;

  private Ranks() {}

  static byte[] position(byte[] sortKey, long rank) {
    return ByteBuffer.allocate(sortKey.length + Long.BYTES).put(sortKey).putLong(rank).array();
  }

  static long rankOf(byte[] position) {
    return ByteBuffer.wrap(position).getLong(position.length - Long.BYTES);
  }

  static byte[] sortKeyOf(byte[] position) {
    return Arrays.copyOf(position, position.length - Long.BYTES);
  }
}
