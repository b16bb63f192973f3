package dev.flywheel.proxy.follow;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Pauses that double while calls fail, since the table's own consumers share its limits. */
final class Backoff {
  private static final long FIRST_MILLIS = 250;
  private static final long LONGEST_MILLIS = 8000;

  private long millis = FIRST_MILLIS;

  Duration next() {
    long pause = millis + ThreadLocalRandom.current().nextLong(millis / 4);
    millis = Math.min(LONGEST_MILLIS, millis * 2);
    return Duration.ofMillis(pause);
  }

  void reset() {
    millis = FIRST_MILLIS;
  }
}
