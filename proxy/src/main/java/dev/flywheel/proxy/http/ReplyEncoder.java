package dev.flywheel.proxy.http;

import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Encodes one reply at a time: {@code start}, any further headers, and {@link #finish}. Owned by
 * one event loop.
 */
final class ReplyEncoder {
  private static final long DATE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final int MAX_DIGITS = 20;
  private static final AsciiString OK = statusLine(200);
  private static final AsciiString ANY_ORIGIN = AsciiString.of("*");
  private static final AsciiString EXPOSED =
      AsciiString.of(
          "x-amzn-RequestId,x-amzn-ErrorType,x-amzn-ErrorMessage,Date,Cache-Status,X-Flywheel-Miss");

  private final boolean reportsCache;
  private final Map<CacheOutcome, AsciiString> statuses = new EnumMap<>(CacheOutcome.class);
  private final byte[] digits = new byte[MAX_DIGITS];
  private byte[] head = new byte[1024];
  private int length;
  private AsciiString date = AsciiString.EMPTY_STRING;
  private long datedAt = System.nanoTime() - DATE_NANOS;

  ReplyEncoder(boolean reportsCache) {
    this.reportsCache = reportsCache;
    for (CacheOutcome outcome : CacheOutcome.values()) {
      String what = outcome == CacheOutcome.HIT ? "hit" : "fwd=" + outcome.label();
      statuses.put(outcome, AsciiString.cached("flywheel; " + what));
    }
  }

  void start(Reply reply, long now) {
    start(reply.status(), Headers.JSON, reply.body().length, now);
    add(Headers.REQUEST_ID, RequestIds.of(reply));
    add(Headers.CRC32, Integer.toUnsignedLong(reply.crc32()));
    addCacheStatus(reply.outcome(), reply.detail());
    if (!reply.missReason().isEmpty()) {
      add(Headers.MISS, AsciiString.of(reply.missReason()));
    }
  }

  void start(HttpReply reply, long now) {
    start(reply.status(), HttpHeaderValues.TEXT_PLAIN, reply.text().length(), now);
    reply.headers().forEach((name, value) -> add(name, AsciiString.of(value)));
    addCacheStatus(CacheOutcome.BYPASS, "");
  }

  private void start(int status, AsciiString contentType, int contentLength, long now) {
    length = 0;
    append(status == 200 ? OK : statusLine(status), '\r', '\n');
    add(HttpHeaderNames.CONTENT_TYPE, contentType);
    add(HttpHeaderNames.CONTENT_LENGTH, contentLength);
    add(HttpHeaderNames.DATE, date(now));
  }

  /** Lets a browser show the reply, and the headers that SDKs read, to the page that asked. */
  void allowWebPage() {
    add(HttpHeaderNames.ACCESS_CONTROL_ALLOW_ORIGIN, ANY_ORIGIN);
    add(HttpHeaderNames.ACCESS_CONTROL_EXPOSE_HEADERS, EXPOSED);
  }

  void add(AsciiString name, AsciiString value) {
    append(name, ':', ' ');
    append(value, '\r', '\n');
  }

  private void add(AsciiString name, long value) {
    int start = MAX_DIGITS;
    long rest = value;
    do {
      digits[--start] = (byte) ('0' + rest % 10);
      rest /= 10;
    } while (rest > 0);
    add(name, new AsciiString(digits, start, MAX_DIGITS - start, false));
  }

  /** The head and the body's first bytes, as one buffer. */
  ByteBuf finish(byte[] body, int count, ByteBufAllocator allocator) {
    append(AsciiString.EMPTY_STRING, '\r', '\n');
    return allocator
        .ioBuffer(length + count)
        .writeBytes(head, 0, length)
        .writeBytes(body, 0, count);
  }

  private void addCacheStatus(CacheOutcome outcome, String detail) {
    if (reportsCache) {
      AsciiString status = Objects.requireNonNull(statuses.get(outcome));
      add(
          Headers.CACHE_STATUS,
          detail.isEmpty() ? status : status.concat("; detail=\"" + detail + '"'));
    }
  }

  /** SDKs set their clocks by this, so it is never a stored one. */
  private AsciiString date(long now) {
    if (now - datedAt >= DATE_NANOS) {
      date = new AsciiString(DateFormatter.format(Date.from(Instant.now())));
      datedAt = now;
    }
    return date;
  }

  private void append(AsciiString text, char first, char second) {
    int end = length + text.length();
    if (end + 2 > head.length) {
      head = Arrays.copyOf(head, 2 * end);
    }
    System.arraycopy(text.array(), text.arrayOffset(), head, length, text.length());
    head[end] = (byte) first;
    head[end + 1] = (byte) second;
    length = end + 2;
  }

  private static AsciiString statusLine(int status) {
    return AsciiString.of("HTTP/1.1 " + HttpResponseStatus.valueOf(status));
  }
}
