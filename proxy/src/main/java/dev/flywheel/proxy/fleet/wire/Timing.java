package dev.flywheel.proxy.fleet.wire;

import java.time.Duration;

/** The protocol's periods. They are not options, because each member relies on the others' pace. */
public final class Timing {
  /** How often deadlines are checked. */
  public static final Duration TICK = Duration.ofMillis(50);

  public static final Duration HEARTBEAT = Duration.ofMillis(250);

  /**
   * After this long without a message, a member or the link counts as failed. With a tick it is
   * under a second, and an uncertain entry lives for one more, which makes the promised two.
   */
  public static final Duration SILENCE = Duration.ofMillis(900);

  /** How long a member listens after connecting, to hear every other at least once. */
  public static final Duration CATCH_UP = Duration.ofMillis(350);

  /** How long a notice waits, so that all the notices of one write travel in one message. */
  public static final Duration LINGER = Duration.ofNanos(200_000);

  private Timing() {}

  /**
   * The least time between a member's messages, which under load gathers notices into batches. It
   * grows with the fleet, so that a member receives at most 10,000 messages a second.
   */
  public static long spacingNanos(int members) {
    return 100_000L * Math.max(10, Math.min(members, 1000));
  }
}
