package dev.flywheel.proxy.http;

import dev.flywheel.protocol.Reply;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;

/** Encodes the reply to a {@link PlainRequest} as one buffer. Owned by one event loop. */
final class PlainReply implements ReplyHeaders.Sink {
  private static final AsciiString OK = statusLine(200);
  private static final int MAX_DIGITS = 20;

  private final ReplyHeaders headers;
  private final byte[] head = new byte[1024];
  private final byte[] digits = new byte[MAX_DIGITS];
  private int length;

  PlainReply(ReplyHeaders headers) {
    this.headers = headers;
  }

  ByteBuf encode(Reply reply, long now, ByteBufAllocator allocator) {
    length = 0;
    append(reply.isOk() ? OK : statusLine(reply.status()));
    append('\r', '\n');
    headers.addAll(reply, now, this);
    append('\r', '\n');
    return allocator
        .ioBuffer(length + reply.body().length)
        .writeBytes(head, 0, length)
        .writeBytes(reply.body());
  }

  @Override
  public void add(AsciiString name, AsciiString value) {
    append(name);
    append(':', ' ');
    append(value);
    append('\r', '\n');
  }

  @Override
  public void add(AsciiString name, long value) {
    int start = MAX_DIGITS;
    long rest = value;
    do {
      digits[--start] = (byte) ('0' + rest % 10);
      rest /= 10;
    } while (rest > 0);
    add(name, new AsciiString(digits, start, MAX_DIGITS - start, false));
  }

  private void append(AsciiString text) {
    System.arraycopy(text.array(), text.arrayOffset(), head, length, text.length());
    length += text.length();
  }

  private void append(char first, char second) {
    head[length] = (byte) first;
    head[length + 1] = (byte) second;
    length += 2;
  }

  private static AsciiString statusLine(int status) {
    return AsciiString.of("HTTP/1.1 " + HttpResponseStatus.valueOf(status));
  }
}
