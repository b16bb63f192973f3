package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Reply;
import java.lang.System.Logger.Level;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Logs what is wrong with the upstream: at once, and then no more than every ten seconds. */
final class Complaints {
  private static final System.Logger LOG = System.getLogger(Complaints.class.getName());
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** Clients would take these to be about their own credentials. */
  private static final Set<String> ABOUT_OUR_CREDENTIALS =
      Set.of("UnrecognizedClientException", "InvalidSignatureException", "ExpiredTokenException");

  private final AtomicLong loggedAt = new AtomicLong(System.nanoTime() - QUIET_NANOS);

  void complain(String message) {
    long now = System.nanoTime();
    long last = loggedAt.get();
    if (now - last >= QUIET_NANOS && loggedAt.compareAndSet(last, now)) {
      LOG.log(Level.WARNING, message);
    }
  }

  void answered(URI endpoint, Reply reply) {
    if (ABOUT_OUR_CREDENTIALS.contains(reply.errorName())) {
      complain(
          "The upstream " + endpoint + " refuses Flywheel's credentials: " + reply.errorName());
    }
  }
}
