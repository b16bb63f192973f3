package dev.flywheel.cache.range;

import static java.util.Objects.requireNonNull;

import dev.flywheel.protocol.paging.KeyBytes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;

/**
 * Where rows can be tied, a slot's position is its sort key and then a rank. Ranks follow the order
 * in which a fill saw the tied rows. A row that a write added among them is <em>unranked</em>: it
 * is put last, and its true place is unknown.
 */
final class Ranks {
  /** The rank of the first row seen. Fills count up or down from it. */
  static final long FIRST = 1L << 61;

  private static final long UNRANKED = 1L << 62;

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

  static boolean isUnranked(byte[] position) {
    return rankOf(position) >= UNRANKED;
  }

  /**
   * Where a page holds tied rows of which some are unranked, any order of them is right. Sorts them
   * by primary key, which is the bundled store's order, and the same however the rows came to be
   * cached.
   */
  static void orderUnranked(List<Slot> page, Direction direction) {
    for (int i = 0; i < page.size(); i++) {
      if (isUnranked(page.get(i).position)) {
        byte[] sortKey = sortKeyOf(page.get(i).position);
        int from = i;
        while (from > 0 && page.get(from - 1).hasSortKey(sortKey)) {
          from--;
        }
        while (i + 1 < page.size() && page.get(i + 1).hasSortKey(sortKey)) {
          i++;
        }
        sortByPrimaryKey(page.subList(from, i + 1), direction);
      }
    }
  }

  /** The position for an unranked row, given the last of the rows that it is tied with. */
  static byte[] unrankedAfter(byte[] last) {
    return position(sortKeyOf(last), Math.max(UNRANKED, rankOf(last) + 1));
  }

  private static void sortByPrimaryKey(List<Slot> tied, Direction direction) {
    TreeMap<byte[], Slot> sorted = new TreeMap<>(Arrays::compareUnsigned);
    for (Slot slot : tied) {
      sorted.put(
          new KeyBytes()
              .values(requireNonNull(slot.item.table().key().values(slot.item.primaryKey())))
              .bytes(),
          slot);
    }
    tied.clear();
    tied.addAll((direction == Direction.FORWARD ? sorted : sorted.descendingMap()).values());
  }
}
