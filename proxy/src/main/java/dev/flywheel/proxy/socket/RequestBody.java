package dev.flywheel.proxy.socket;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.memory.HeapCost;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.protocol.memory.MemoryBudget.Purpose;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Collects one request's body at a time, within the limit and the budget. */
public final class RequestBody {
  public static final int MAX_BYTES = 16 << 20;
  private static final byte[] EMPTY = {};

  /** A large body arrives in blocks. One growing array would take three times its room. */
  private static final int BLOCK_BYTES = 64 * 1024;

  private final MemoryBudget.Share share;
  private final List<byte[]> fullBlocks = new ArrayList<>();
  private byte[] block = EMPTY;
  private int length;
  private long declared;

  RequestBody(MemoryBudget budget) {
    this.share = budget.share(Purpose.WORK);
  }

  /**
   * Starts a body. Room is taken as bytes arrive, so announcing 16 MB costs nothing.
   *
   * @param contentLength negative if the request states none
   */
  public void expect(long contentLength) {
    declared = contentLength < 0 ? MAX_BYTES : contentLength;
    if (declared > MAX_BYTES) {
      throw tooLarge();
    }
  }

  public void append(ByteBuf piece) {
    if (length + piece.readableBytes() > MAX_BYTES) {
      throw tooLarge();
    }
    while (piece.isReadable()) {
      if (filled() == block.length) {
        grow(piece.readableBytes());
      }
      int count = Math.min(piece.readableBytes(), block.length - filled());
      piece.readBytes(block, filled(), count);
      length += count;
    }
  }

  public int length() {
    return length;
  }

  /** The body as it was sent. */
  public byte[] take() {
    byte[] whole = block;
    if (length != block.length) {
      share.growTo((long) length * HeapCost.COPIES);
      whole = new byte[length];
      for (int i = 0; i < fullBlocks.size(); i++) {
        System.arraycopy(fullBlocks.get(i), 0, whole, i * BLOCK_BYTES, BLOCK_BYTES);
      }
      System.arraycopy(block, 0, whole, length - filled(), filled());
      fullBlocks.clear();
    }
    block = EMPTY;
    return whole;
  }

  /** Where to take the room that handling the request needs. It is freed with the body. */
  public MemoryBudget.Share room() {
    return share;
  }

  public void release() {
    share.close();
    fullBlocks.clear();
    block = EMPTY;
    length = 0;
  }

  private int filled() {
    return length - fullBlocks.size() * BLOCK_BYTES;
  }

  private void grow(int wanted) {
    if (block.length == BLOCK_BYTES) {
      fullBlocks.add(block);
      block = EMPTY;
    }
    long total = Math.max(length + wanted, Math.min(declared, 2L * length));
    int before = length - filled();
    int capacity = (int) Math.min(BLOCK_BYTES, total - before);
    share.growTo(before + (long) capacity);
    block = Arrays.copyOf(block, capacity);
  }

  public static DynamoException tooLarge() {
    return new DynamoException(
        ErrorType.REQUEST_ENTITY_TOO_LARGE, "Request size exceeded " + MAX_BYTES + " bytes");
  }
}
