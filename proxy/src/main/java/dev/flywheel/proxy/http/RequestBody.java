package dev.flywheel.proxy.http;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import io.vertx.core.buffer.Buffer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Collects and decompresses one request's body at a time, within the limit and the budget. */
final class RequestBody {
  private static final int MAX_BYTES = 16 << 20;
  private static final byte[] EMPTY = {};

  // While a request is handled its text is held about four times over, and each JSON container or
  // element becomes a tree node and an attribute value.
  private static final int HEAP_PER_BYTE = 4;
  private static final int HEAP_PER_ELEMENT = 128;

  private final MemoryBudget budget;
  private byte[] bytes = EMPTY;
  private int length;
  private long declared;
  private long reserved;

  RequestBody(MemoryBudget budget) {
    this.budget = budget;
  }

  /** Starts a body. Room is taken as bytes arrive, so a promise of 16 MB costs nothing. */
  void expect(@Nullable String contentLength) {
    declared = contentLength == null ? MAX_BYTES : Long.parseLong(contentLength);
    if (declared > MAX_BYTES) {
      throw tooLarge();
    }
  }

  void append(Buffer chunk) {
    int needed = length + chunk.length();
    if (needed > MAX_BYTES) {
      throw tooLarge();
    }
    if (needed > bytes.length) {
      int capacity = (int) Math.max(needed, Math.min(declared, 2L * length));
      if (capacity > MemoryBudget.FREE_BYTES) {
        reserve(capacity);
      }
      bytes = Arrays.copyOf(bytes, capacity);
    }
    chunk.getBytes(bytes, length);
    length = needed;
  }

  int length() {
    return length;
  }

  /** The body as it was sent. */
  byte[] take() {
    byte[] whole = length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
    bytes = EMPTY;
    return whole;
  }

  /** Decompresses the body, and takes the room that handling it will need. */
  byte[] decode(byte[] raw, @Nullable String encoding) {
    byte[] json = encoding == null ? raw : decompress(raw, encoding);
    if (json.length > MemoryBudget.FREE_BYTES) {
      reserve((long) json.length * HEAP_PER_BYTE + elementsIn(json) * HEAP_PER_ELEMENT);
    }
    return json;
  }

  void release() {
    if (reserved != 0) {
      budget.release(reserved);
      reserved = 0;
    }
    bytes = EMPTY;
    length = 0;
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
      reserve(raw.length + size);
      byte[] json = new byte[(int) size];
      in.readNBytes(json, 0, json.length);
      return json;
    } catch (IOException corrupt) {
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

  private static long elementsIn(byte[] json) {
    long elements = 0;
    boolean inString = false;
    for (int i = 0; i < json.length; i++) {
      byte b = json[i];
      if (b == '\\') {
        i++;
      } else if (b == '"') {
        inString = !inString;
      } else if (!inString && (b == '{' || b == '[' || b == ',')) {
        elements++;
      }
    }
    return elements;
  }

  /** Raises this request's share of the budget to the total given. */
  private void reserve(long total) {
    if (total > budget.capacity()) {
      throw new DynamoException(
          ErrorType.REQUEST_ENTITY_TOO_LARGE,
          "This request needs more memory than Flywheel's heap can spare: send less at once, or"
              + " give Flywheel a larger heap");
    }
    if (total > reserved) {
      if (!budget.tryReserve(total - reserved)) {
        throw MemoryBudget.exhausted();
      }
      reserved = total;
    }
  }

  private static DynamoException tooLarge() {
    return new DynamoException(
        ErrorType.REQUEST_ENTITY_TOO_LARGE, "Request size exceeded " + MAX_BYTES + " bytes");
  }
}
