package dev.flywheel.proxy.fleet;

import dev.flywheel.proxy.metrics.LatencyHistogram;
import java.util.concurrent.atomic.LongAdder;

/** How the fleet looks from this member. Any thread may read it. */
public final class FleetStats {
  final LongAdder messagesSent = new LongAdder();
  final LongAdder messagesReceived = new LongAdder();
  final LongAdder bytesSent = new LongAdder();
  final LongAdder bytesReceived = new LongAdder();
  final LongAdder gaps = new LongAdder();
  final LongAdder linkLosses = new LongAdder();
  final LongAdder overflows = new LongAdder();
  final LongAdder unannouncedWrites = new LongAdder();

  /**
   * From the oldest notice of a batch arising to the server's handing it back, as it does to all.
   */
  final LatencyHistogram propagation = new LatencyHistogram();

  volatile boolean linkUp;
  volatile int present;

  /** The members that are silent, and not yet forgotten. */
  volatile int silent;

  /** How long the last message took to come back. */
  volatile long roundTripNanos;

  /** The members that are heard, with this one. */
  public int present() {
    return present;
  }
}
