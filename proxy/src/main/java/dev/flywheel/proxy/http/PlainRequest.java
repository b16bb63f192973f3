package dev.flywheel.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.EXPECT;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderNames.UPGRADE;

import dev.flywheel.proxy.socket.Input;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.util.AsciiString;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a request of the one shape that SDKs send, in a fraction of the time that a general decoder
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

  private static final int LAYOUTS = 16;
  private static final List<AsciiString> NOT_PLAIN =
      List.of(TRANSFER_ENCODING, CONTENT_ENCODING, EXPECT, UPGRADE);

  // Two zeros follow the bytes read, and end every scan.
  private final byte[] bytes = new byte[MAX_HEAD_BYTES + 2];

  /** Those of recent plain requests, the latest first. */
  private final List<HeadLayout> layouts = new ArrayList<>();

  private int bodyLength;

  /**
   * Reads the head at the start of the input, and leaves the input as it is.
   *
   * @return the length of the whole request, whose body may be still to come; or -1 if the head is
   *     incomplete or not plain
   */
  int measure(ByteBuf in) {
    int available = Math.min(in.readableBytes(), MAX_HEAD_BYTES);
    in.getBytes(in.readerIndex(), bytes, 0, available);
    bodyLength = findLayout(available) ? plainLength() : -1;
    if (bodyLength < 0) {
      return -1;
    }
    int length = layout().length() + bodyLength;
    return length > MAX_BYTES ? -1 : length;
  }

  /** Takes the request that was just measured off the input, and returns its body. */
  byte[] take(ByteBuf in) {
    byte[] body = new byte[bodyLength];
    in.skipBytes(layout().length()).readBytes(body);
    return body;
  }

  @Override
  public String uri() {
    return "/";
  }

  @Override
  public @Nullable AsciiString get(AsciiString name) {
    HeadLayout.Field field = layout().field(name);
    return field == null
        ? null
        : new AsciiString(bytes, field.from(), field.to() - field.from(), false);
  }

  private HeadLayout layout() {
    return layouts.get(0);
  }

  /** Puts the head's layout first, unless its headers ask for more than that its body be read. */
  private boolean findLayout(int available) {
    for (int i = 0; i < layouts.size(); i++) {
      if (layouts.get(i).fits(bytes, available)) {
        if (i > 0) {
          layouts.add(0, layouts.remove(i));
        }
        return true;
      }
    }
    Arrays.fill(bytes, available, available + 2, (byte) 0);
    HeadLayout read = HeadLayout.of(bytes);
    if (read == null
        || read.field(HOST) == null
        || NOT_PLAIN.stream().anyMatch(name -> read.field(name) != null)) {
      return false;
    }
    if (layouts.size() == LAYOUTS) {
      layouts.remove(LAYOUTS - 1);
    }
    layouts.add(0, read);
    return true;
  }

  /** The body's length, or -1 if it is not stated, or the connection is not to be kept. */
  private int plainLength() {
    AsciiString connection = get(CONNECTION);
    HeadLayout.Field stated = layout().field(CONTENT_LENGTH);
    if (stated == null
        || stated.from() == stated.to()
        || (connection != null
            && !HttpHeaderValues.KEEP_ALIVE.contentEqualsIgnoreCase(connection))) {
      return -1;
    }
    int length = 0;
    for (int at = stated.from(); at < stated.to(); at++) {
      if (bytes[at] < '0' || bytes[at] > '9' || length > MAX_BYTES) {
        return -1;
      }
      length = 10 * length + bytes[at] - '0';
    }
    return length;
  }
}
