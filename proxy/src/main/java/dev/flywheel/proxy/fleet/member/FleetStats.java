package dev.flywheel.proxy.fleet.member;

import dev.flywheel.proxy.metrics.LatencyHistogram;
import java.util.concurrent.atomic.LongAdder;

/** How the fleet looks from this member. Any thread may read it. */
public final class FleetStats {
  public final LongAdder messagesSent = new LongAdder();
  public final LongAdder messagesReceived = new LongAdder();
  public final LongAdder bytesSent = new LongAdder();
  public final LongAdder bytesReceived = new LongAdder();
  public final LongAdder gaps = new LongAdder();
  public final LongAdder linkLosses = new LongAdder();
  public final LongAdder overflows = new LongAdder();

  /** Writes that began while the link was down. */
  public final LongAdder cutOffWrites = new LongAdder();

  /** Writes to a table that the others could not be told of. */
  public final LongAdder unannouncedWrites = new LongAdder();

  /** From the oldest notice of a batch being added, until the server sends the batch to all. */
  public final LatencyHistogram propagation = new LatencyHistogram();

  volatile boolean linkUp;
  volatile int present;
  volatile int silent;
  volatile long roundTripNanos;

  public boolean linkUp() {
    return linkUp;
  }

  /** The members that are heard, with this one. */
  public int present() {
    return present;
  }

  /** The members that are silent, and not yet forgotten. */
  public int silent() {
    return silent;
  }

  /** How long the last message took to come back. */
  public long roundTripNanos() {
    return roundTripNanos;
  }
}
