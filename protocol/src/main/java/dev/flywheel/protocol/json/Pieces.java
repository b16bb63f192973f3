package dev.flywheel.protocol.json;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/**
 * A body that is still in the arrays it comes from, none of which may change. It goes from those
 * straight into a socket's buffer, with no copy on the heap in between.
 */
public final class Pieces {
  private final byte[][] arrays;
  private final int[] starts;
  private final int[] ends;
  private int count;
  private int length;

  public Pieces(int mostPieces) {
    arrays = new byte[mostPieces][];
    starts = new int[mostPieces];
    ends = new int[mostPieces];
  }

  public void add(byte[] whole) {
    add(whole, 0, whole.length);
  }

  public void add(byte[] array, int from, int to) {
    arrays[count] = array;
    starts[count] = from;
    ends[count++] = to;
    length += to - from;
  }

  public int length() {
    return length;
  }

  public int crc32() {
    CRC32 crc = new CRC32();
    for (int i = 0; i < count; i++) {
      crc.update(arrays[i], starts[i], ends[i] - starts[i]);
    }
    return (int) crc.getValue();
  }

  /** Fills what remains of the buffer with the body, from this offset on. */
  public void copyTo(ByteBuffer out, int offset) {
    int toSkip = offset;
    for (int i = 0; i < count && out.hasRemaining(); i++) {
      int skipped = Math.min(toSkip, ends[i] - starts[i]);
      toSkip -= skipped;
      int from = starts[i] + skipped;
      out.put(arrays[i], from, Math.min(ends[i] - from, out.remaining()));
    }
  }

  public byte[] join() {
    byte[] whole = new byte[length];
    copyTo(ByteBuffer.wrap(whole), 0);
    return whole;
  }
}
