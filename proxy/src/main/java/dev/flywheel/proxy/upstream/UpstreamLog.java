package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import java.lang.System.Logger.Level;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Logs each kind of trouble with the upstream: at once, then no more than every ten seconds. */
final class UpstreamLog {
  private static final System.Logger LOG = System.getLogger(UpstreamLog.class.getName());
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** Clients would take these to be about their own credentials. */
  private static final Set<String> ABOUT_OUR_CREDENTIALS =
      Set.of("UnrecognizedClientException", "InvalidSignatureException", "ExpiredTokenException");

  private enum Kind {
    NO_ANSWER,
    SERVER_ERROR,
    CREDENTIALS,
    CLOCK
  }

  private final Map<Kind, AtomicLong> nextAt = new ConcurrentHashMap<>();

  void failed(String message) {
    warn(Kind.NO_ANSWER, message);
  }

  void answered(URI endpoint, Operation operation, Reply reply) {
    if (reply.status() >= 500) {
      warn(
          Kind.SERVER_ERROR,
          "The upstream %s answered %s with HTTP %d %s%s"
              .formatted(
                  endpoint, operation.wireName(), reply.status(), name(reply), requestId(reply)));
    } else if (ABOUT_OUR_CREDENTIALS.contains(reply.errorName())) {
      warn(
          Kind.CREDENTIALS,
          "The upstream %s refuses Flywheel's credentials: %s%s"
              .formatted(endpoint, name(reply), requestId(reply)));
    }
  }

  void clockCorrected(Duration upstreamAhead) {
    warn(
        Kind.CLOCK,
        "The upstream's clock differs from this machine's by %+d s. Signatures now allow for that."
            .formatted(upstreamAhead.toSeconds()));
  }

  /** The name comes from a JSON string, which could hold a line break. */
  private static String name(Reply reply) {
    return reply.errorName().replaceAll("\\W", "?");
  }

  private static String requestId(Reply reply) {
    return reply.requestId().isEmpty() ? "" : " (request id " + reply.requestId() + ")";
  }

  private void warn(Kind kind, String message) {
    long now = System.nanoTime();
    AtomicLong next = nextAt.computeIfAbsent(kind, first -> new AtomicLong(now));
    long due = next.get();
    if (now - due >= 0 && next.compareAndSet(due, now + QUIET_NANOS)) {
      LOG.log(Level.WARNING, message);
    }
  }
}
