package dev.flywheel.proxy.upstream;

import java.time.Duration;
import java.time.Instant;

/** The time that signatures carry: ours, until the upstream shows it to be wrong. Thread-safe. */
final class UpstreamClock {
  /** AWS allows at least five minutes, so a smaller difference does not explain a refusal. */
  private static final Duration TOLERATED_SKEW = Duration.ofMinutes(4);

  private final UpstreamLog log;
  private volatile Duration upstreamAhead = Duration.ZERO;

  UpstreamClock(UpstreamLog log) {
    this.log = log;
  }

  Instant now() {
    return Instant.now().plus(upstreamAhead);
  }

  /** Adopts the {@code Date} of a refusal, and says so, if the signature's time was far from it. */
  boolean correct(Instant signedAt, Instant date) {
    if (Duration.between(signedAt, date).abs().compareTo(TOLERATED_SKEW) < 0) {
      return false;
    }
    upstreamAhead = Duration.between(Instant.now(), date);
    log.clockCorrected(upstreamAhead);
    return true;
  }
}
