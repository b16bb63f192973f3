package dev.flywheel.store.disk;

import dev.flywheel.protocol.paging.KeyBytes;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The layout of an item's row key: its owner and keyspace, the hash of its partition key, then its
 * key.
 */
public final class RowKey {
  /** Where the first part after the owner and the keyspace starts. */
  public static final int BODY = 5;

  /** The bytes up to the end of an item's hash, for which files keep a filter. */
  static final int PREFIX = BODY + Integer.BYTES;

  private RowKey() {}

  /** What the row keys of one partition key value start with, in a table or an index. */
  public static KeyBytes inPartition(int owner, List<Scalar> partitionKey) {
    return Keyspace.ITEMS.of(owner).int32(hashOf(partitionKey)).values(partitionKey);
  }

  /** Adds an item's hash and key, from its row key, to the start of another. */
  public static KeyBytes under(KeyBytes start, byte[] rowKey) {
    return start.part(rowKey, BODY, rowKey.length);
  }

  /** The unsigned 32-bit hash that places a partition key. */
  public static int hashOf(List<Scalar> partitionKey) {
    CRC32C crc = new CRC32C();
    crc.update(new KeyBytes().values(partitionKey).bytes());
    // A CRC is linear, so similar keys would cluster without this mixing step from MurmurHash3.
    int hash = (int) crc.getValue();
    hash = (hash ^ (hash >>> 16)) * 0x85EBCA6B;
    hash = (hash ^ (hash >>> 13)) * 0xC2B2AE35;
    return hash ^ (hash >>> 16);
  }

  /**
   * Whether all of a range's keys have one hash, so that a scan can skip the files that lack it.
   */
  static boolean haveOnePrefix(KeyRange range) {
    return Arrays.mismatch(range.from(), range.to()) >= PREFIX;
  }
}
