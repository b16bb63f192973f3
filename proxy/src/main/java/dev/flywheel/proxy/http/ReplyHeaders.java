package dev.flywheel.proxy.http;

import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.AsciiString;
import java.time.Instant;
import java.util.Date;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** The headers of every reply. Owned by one event loop. */
final class ReplyHeaders {
  private static final long DATE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final int REQUEST_ID_LENGTH = 24;
  private static final int MAX_REQUEST_ID_LENGTH = 128;
  private static final byte[] REQUEST_ID_DIGITS =
      AsciiString.of("0123456789ABCDEFGHIJKLMNOPQRSTUV").toByteArray();

  /** Takes headers. */
  interface Sink {
    void add(AsciiString name, AsciiString value);

    void add(AsciiString name, long value);
  }

  private final boolean reportsCache;
  private final Map<CacheOutcome, AsciiString> statuses = new EnumMap<>(CacheOutcome.class);
  private AsciiString date = AsciiString.EMPTY_STRING;
  private long datedAt = System.nanoTime() - DATE_NANOS;

  ReplyHeaders(boolean reportsCache) {
    this.reportsCache = reportsCache;
    for (CacheOutcome outcome : CacheOutcome.values()) {
      String what = outcome == CacheOutcome.HIT ? "hit" : "fwd=" + outcome.label();
      statuses.put(outcome, AsciiString.cached("flywheel; " + what));
    }
  }

  void addAll(Reply reply, long now, Sink sink) {
    sink.add(HttpHeaderNames.CONTENT_TYPE, Headers.JSON);
    sink.add(HttpHeaderNames.CONTENT_LENGTH, reply.body().length);
    sink.add(HttpHeaderNames.DATE, date(now));
    sink.add(Headers.REQUEST_ID, requestId(reply.requestId()));
    sink.add(Headers.CRC32, Integer.toUnsignedLong(reply.crc32()));
    addCacheStatus(reply.outcome(), reply.detail(), sink);
  }

  void addCacheStatus(CacheOutcome outcome, String detail, Sink sink) {
    if (reportsCache) {
      AsciiString status = Objects.requireNonNull(statuses.get(outcome));
      sink.add(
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

  /** An upstream's id is passed on only if it is short, and cannot end the header. */
  private static AsciiString requestId(String upstreams) {
    boolean usable =
        !upstreams.isEmpty()
            && upstreams.length() <= MAX_REQUEST_ID_LENGTH
            && upstreams.chars().allMatch(c -> c > ' ' && c <= '~');
    return usable ? new AsciiString(upstreams) : randomRequestId();
  }

  private static AsciiString randomRequestId() {
    byte[] id = new byte[REQUEST_ID_LENGTH];
    long first = ThreadLocalRandom.current().nextLong();
    long second = ThreadLocalRandom.current().nextLong();
    for (int i = 0; i < id.length; i += 2, first >>>= 5, second >>>= 5) {
      id[i] = REQUEST_ID_DIGITS[(int) first & 31];
      id[i + 1] = REQUEST_ID_DIGITS[(int) second & 31];
    }
    return new AsciiString(id, false);
  }
}
