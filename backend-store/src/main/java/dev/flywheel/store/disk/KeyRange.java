package dev.flywheel.store.disk;

import java.util.Arrays;

/** The row keys from one, inclusive, to another, exclusive. */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared with equals.
public record KeyRange(byte[] from, byte[] to) {
  /** The keys that start with the prefix, in which some byte is below 0xFF. */
  public static KeyRange of(byte[] prefix) {
    int last = prefix.length - 1;
    while (prefix[last] == (byte) 0xFF) {
      last--;
    }
    byte[] to = Arrays.copyOf(prefix, last + 1);
    to[last]++;
    return new KeyRange(prefix, to);
  }

  public boolean contains(byte[] key) {
    return Arrays.compareUnsigned(from, key) <= 0 && Arrays.compareUnsigned(key, to) < 0;
  }

  /** Whether all its keys have one hash, so that a scan can skip the files that lack it. */
  boolean hasOnePrefix() {
    return Arrays.mismatch(from, to) >= RowKey.PREFIX;
  }

  public boolean isEmpty() {
    return Arrays.compareUnsigned(from, to) >= 0;
  }

  /** What a scan in this direction has left after a key within the range. */
  public KeyRange after(byte[] key, boolean forward) {
    return forward ? new KeyRange(Arrays.copyOf(key, key.length + 1), to) : new KeyRange(from, key);
  }
}
