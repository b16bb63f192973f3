package dev.flywheel.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.EXPECT;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderNames.UPGRADE;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.util.AsciiString;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads a request of the one shape that SDKs send, in a fifth of the time that a general decoder
 * takes: {@code POST / HTTP/1.1}, distinct ASCII headers, and a small body of a stated length.
 *
 * <p>It refuses nothing. Anything else, valid or not, it leaves untouched for the {@link
 * GeneralDecoder}, so the two cannot disagree on where a request ends. One event loop owns it, and
 * uses it for every request.
 */
final class PlainRequest implements Head {
  private static final int MAX_HEAD_BYTES = 8 * 1024;

  /** Head and body wait in the input until both have arrived. */
  private static final int MAX_BYTES = Input.READ_AHEAD_BYTES;

  private static final int MAX_HEADERS = 32;
  private static final byte[] FIRST_LINE = AsciiString.of("POST / HTTP/1.1\r\n").toByteArray();
  private static final AsciiString[] NOT_PLAIN = {
    TRANSFER_ENCODING, CONTENT_ENCODING, EXPECT, UPGRADE
  };

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;

  /** Each byte that may be in a header's name, in lower case; zero for the rest. */
  private static final byte[] NAME_BYTES = new byte[256];

  static {
    for (char c : "abcdefghijklmnopqrstuvwxyz0123456789-".toCharArray()) {
      NAME_BYTES[c] = (byte) c;
      NAME_BYTES[Character.toUpperCase(c)] = (byte) c;
    }
  }

  // A word of zeros follows the bytes read, and ends every scan.
  private final byte[] bytes = new byte[MAX_HEAD_BYTES + 2 * Long.BYTES];
  private final int[] nameStarts = new int[MAX_HEADERS];
  private final int[] nameLengths = new int[MAX_HEADERS];
  private final int[] valueStarts = new int[MAX_HEADERS];
  private final int[] valueEnds = new int[MAX_HEADERS];
  private int count;
  private int headLength;
  private int bodyLength;

  /** A bit for each length of name that is present, which answers most look-ups at once. */
  private long lengths;

  /**
   * Reads the head at the start of the input, and leaves the input as it is.
   *
   * @return the length of the whole request, whose body may be still to come; or -1 if the head is
   *     incomplete or not plain
   */
  int measure(ByteBuf in) {
    int available = Math.min(in.readableBytes(), MAX_HEAD_BYTES);
    in.getBytes(in.readerIndex(), bytes, 0, available);
    WORDS.set(bytes, available, 0L);
    headLength = readHead();
    bodyLength = headLength < 0 ? -1 : plainLength();
    return bodyLength < 0 || headLength + bodyLength > MAX_BYTES ? -1 : headLength + bodyLength;
  }

  /** Takes the request that was just measured off the input, and returns its body. */
  byte[] take(ByteBuf in) {
    byte[] body = new byte[bodyLength];
    in.skipBytes(headLength).readBytes(body);
    return body;
  }

  @Override
  public String uri() {
    return "/";
  }

  @Override
  public @Nullable AsciiString get(AsciiString name) {
    int i = indexOf(name);
    return i < 0
        ? null
        : new AsciiString(bytes, valueStarts[i], valueEnds[i] - valueStarts[i], false);
  }

  /** Where the body starts, or -1. */
  private int readHead() {
    int at = FIRST_LINE.length;
    if (!Arrays.equals(bytes, 0, at, FIRST_LINE, 0, at)) {
      return -1;
    }
    count = 0;
    lengths = 0;
    while (at >= 0 && !isLineEnd(at)) {
      at = readHeader(at);
    }
    return at < 0 ? -1 : at + 2;
  }

  /** Where the next line starts, or -1. */
  private int readHeader(int start) {
    int colon = start;
    for (byte lower; (lower = NAME_BYTES[bytes[colon] & 0xff]) != 0; colon++) {
      bytes[colon] = lower;
    }
    int length = colon - start;
    if (bytes[colon] != ':'
        || length == 0
        || count == MAX_HEADERS
        || indexOf(bytes, start, length) >= 0) {
      return -1;
    }
    int from = colon + 1;
    while (bytes[from] == ' ') {
      from++;
    }
    int end = endOfPrintable(from);
    if (!isLineEnd(end) || (end > from && bytes[end - 1] == ' ')) {
      return -1;
    }
    nameStarts[count] = start;
    nameLengths[count] = length;
    valueStarts[count] = from;
    valueEnds[count++] = end;
    lengths |= 1L << length;
    return end + 2;
  }

  /**
   * Eight bytes at a time: a high bit comes out set for the first below a space or above a tilde.
   */
  private int endOfPrintable(int from) {
    for (int at = from; ; at += Long.BYTES) {
      long word = (long) WORDS.get(bytes, at);
      long unprintable = ((word - ONES * ' ') | (word + ONES) | word) & (ONES << 7);
      if (unprintable != 0) {
        return at + Long.numberOfTrailingZeros(unprintable) / Byte.SIZE;
      }
    }
  }

  private boolean isLineEnd(int at) {
    return bytes[at] == '\r' && bytes[at + 1] == '\n';
  }

  /** The body's length, or -1 if the headers ask for anything more than that it be read. */
  private int plainLength() {
    for (AsciiString name : NOT_PLAIN) {
      if (indexOf(name) >= 0) {
        return -1;
      }
    }
    AsciiString connection = get(CONNECTION);
    int header = indexOf(CONTENT_LENGTH);
    if (header < 0
        || indexOf(HOST) < 0
        || (connection != null
            && !HttpHeaderValues.KEEP_ALIVE.contentEqualsIgnoreCase(connection))) {
      return -1;
    }
    int length = 0;
    for (int at = valueStarts[header]; at < valueEnds[header]; at++) {
      if (bytes[at] < '0' || bytes[at] > '9' || length > MAX_BYTES) {
        return -1;
      }
      length = 10 * length + bytes[at] - '0';
    }
    return valueStarts[header] == valueEnds[header] ? -1 : length;
  }

  private int indexOf(AsciiString name) {
    return indexOf(name.array(), name.arrayOffset(), name.length());
  }

  private int indexOf(byte[] name, int from, int length) {
    if ((lengths & 1L << length) != 0) {
      for (int i = 0; i < count; i++) {
        int start = nameStarts[i];
        if (nameLengths[i] == length
            && bytes[start] == name[from]
            && Arrays.equals(bytes, start, start + length, name, from, from + length)) {
          return i;
        }
      }
    }
    return -1;
  }
}
