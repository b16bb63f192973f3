package dev.flywheel.proxy.fleet;

import java.time.Duration;

/** The protocol's periods. They are no settings, since each member counts on the others' pace. */
final class Timing {
  /** How often deadlines are looked at. */
  static final Duration TICK = Duration.ofMillis(50);

  static final Duration HEARTBEAT = Duration.ofMillis(250);

  /** With a tick, it is under a second: the other second is the life of an unsettled entry. */
  static final Duration SILENCE = Duration.ofMillis(900);

  /** How long a member listens after connecting, to hear every other at least once. */
  static final Duration CATCH_UP = Duration.ofMillis(350);

  /** How long a notice waits for the rest of its write's, to travel in one message. */
  static final Duration LINGER = Duration.ofNanos(200_000);

  static final Duration CONNECT = Duration.ofSeconds(5);

  /** The mean pause before connecting again. */
  static final Duration RECONNECT = Duration.ofMillis(200);

  private Timing() {}

  /**
   * The least time between a member's messages. Under load it makes batches of them, and it grows
   * with the fleet, so that a member hears at most 10,000 a second however many others write.
   */
  static long spacingNanos(int members) {
    return 100_000L * Math.max(10, Math.min(members, 1000));
  }
}
