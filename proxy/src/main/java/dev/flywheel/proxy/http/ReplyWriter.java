package dev.flywheel.proxy.http;

import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.DateFormatter;
import io.netty.util.AsciiString;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.internal.buffer.BufferInternal;
import java.time.Instant;
import java.util.Date;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Sends replies with DynamoDB's headers. Owned by the event loop that makes it. */
final class ReplyWriter {
  private static final long DATE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final int REQUEST_ID_LENGTH = 24;
  private static final byte[] REQUEST_ID_DIGITS =
      AsciiString.of("0123456789ABCDEFGHIJKLMNOPQRSTUV").toByteArray();

  private final Thread owner = Thread.currentThread();
  private final boolean reportsCache;
  private final Map<CacheOutcome, AsciiString> statuses = new EnumMap<>(CacheOutcome.class);
  private AsciiString date = AsciiString.EMPTY_STRING;
  private long datedAt = System.nanoTime() - DATE_NANOS;

  ReplyWriter(boolean reportsCache) {
    this.reportsCache = reportsCache;
    for (CacheOutcome outcome : CacheOutcome.values()) {
      String what = outcome == CacheOutcome.HIT ? "hit" : "fwd=" + outcome.label();
      statuses.put(outcome, AsciiString.cached("flywheel; " + what));
    }
  }

  boolean isOwner() {
    return Thread.currentThread() == owner;
  }

  Future<Void> write(HttpServerResponse response, Reply reply, long now) {
    if (response.closed()) {
      return Future.succeededFuture();
    }
    MultiMap headers = response.headers();
    headers.add(HttpHeaders.CONTENT_TYPE, Headers.JSON);
    headers.add(HttpHeaders.CONTENT_LENGTH, decimal(reply.body().length));
    headers.add(HttpHeaders.DATE, date(now));
    headers.add(Headers.REQUEST_ID, requestId());
    headers.add(Headers.CRC32, decimal(Integer.toUnsignedLong(reply.crc32())));
    if (reportsCache) {
      headers.add(Headers.CACHE_STATUS, cacheStatus(reply));
    }
    if (!reply.isOk()) {
      response.setStatusCode(reply.status());
    }
    return response.end(BufferInternal.buffer(Unpooled.wrappedBuffer(reply.body())));
  }

  /** Answers what is not an API call. DynamoDB answers an unsigned GET with its health. */
  void writeHealth(HttpServerRequest request) {
    HttpServerResponse response = request.response();
    response.putHeader(HttpHeaders.CONTENT_TYPE, "text/plain");
    if (reportsCache) {
      response.putHeader(Headers.CACHE_STATUS, statuses.get(CacheOutcome.BYPASS));
    }
    if (!HttpMethod.GET.equals(request.method()) && !HttpMethod.HEAD.equals(request.method())) {
      response.setStatusCode(405).putHeader(HttpHeaders.ALLOW, "GET, HEAD, POST").end();
    } else if ("/".equals(request.path())) {
      response.end("healthy: flywheel ");
    } else {
      response.setStatusCode(404).end("This is the DynamoDB API. Metrics are on the admin port.\n");
    }
  }

  private CharSequence cacheStatus(Reply reply) {
    AsciiString status = Objects.requireNonNull(statuses.get(reply.outcome()));
    return reply.detail().isEmpty() ? status : status + "; detail=\"" + reply.detail() + '"';
  }

  /** SDKs set their clocks by this, so it is never a stored one. */
  private AsciiString date(long now) {
    if (now - datedAt >= DATE_NANOS) {
      date = new AsciiString(DateFormatter.format(Date.from(Instant.now())));
      datedAt = now;
    }
    return date;
  }

  private static AsciiString requestId() {
    byte[] id = new byte[REQUEST_ID_LENGTH];
    long bits = 0;
    for (int i = 0; i < id.length; i++, bits >>>= 5) {
      if (i % 12 == 0) {
        bits = ThreadLocalRandom.current().nextLong();
      }
      id[i] = REQUEST_ID_DIGITS[(int) bits & 31];
    }
    return new AsciiString(id, false);
  }

  private static CharSequence decimal(long value) {
    return Long.toString(value);
  }
}
