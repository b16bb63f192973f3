package dev.flywheel.proxy.http;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.memory.HeapCost;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.protocol.memory.MemoryBudget.Purpose;
import io.netty.buffer.ByteBuf;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Collects and decompresses one request's body at a time, within the limit and the budget. */
final class RequestBody {
  private static final int MAX_BYTES = 16 << 20;
  private static final byte[] EMPTY = {};

  /** Parsing a body this short takes too little memory to count. */
  private static final int UNCOUNTED_BYTES = 1024;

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
  void expect(long contentLength) {
    declared = contentLength < 0 ? MAX_BYTES : contentLength;
    if (declared > MAX_BYTES) {
      throw tooLarge();
    }
  }

  void append(ByteBuf piece) {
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

  int length() {
    return length;
  }

  /** The body as it was sent. */
  byte[] take() {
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

  /** Decompresses the body, and takes the room that handling it will need. */
  byte[] decode(byte[] raw, @Nullable String encoding) {
    byte[] json = encoding == null ? raw : decompress(raw, encoding);
    if (json.length > UNCOUNTED_BYTES) {
      share.growTo((long) json.length * HeapCost.COPIES + HeapCost.ofTrees(json));
    }
    return json;
  }

  void release() {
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

  private byte[] decompress(byte[] raw, String encoding) {
    // The first pass only measures, so that a bomb is refused without being held.
    try (InputStream measured = open(raw, encoding);
        InputStream in = open(raw, encoding)) {
      long size = 0;
      byte[] scratch = new byte[8192];
      for (int read; (read = measured.read(scratch)) >= 0; ) {
        size += read;
        if (size > MAX_BYTES) {
          throw tooLarge();
        }
      }
      share.growTo(raw.length + size * HeapCost.COPIES);
      byte[] json = new byte[(int) size];
      in.readNBytes(json, 0, json.length);
      return json;
    } catch (IOException | StackOverflowError corrupt) {
      // Java 17 recurses once for each empty member of a gzip stream.
      throw new DynamoException(ErrorType.SERIALIZATION, "The body cannot be decompressed");
    }
  }

  private static InputStream open(byte[] raw, String encoding) throws IOException {
    InputStream in = new ByteArrayInputStream(raw);
    return switch (encoding.toLowerCase(Locale.ROOT)) {
      case "gzip" -> new GZIPInputStream(in);
      case "deflate" -> new InflaterInputStream(in);
      case "identity", "" -> in;
      default ->
          throw new DynamoException(
              ErrorType.SERIALIZATION, "Content-Encoding must be gzip, deflate or identity");
    };
  }

  private static DynamoException tooLarge() {
    return new DynamoException(
        ErrorType.REQUEST_ENTITY_TOO_LARGE, "Request size exceeded " + MAX_BYTES + " bytes");
  }
}
