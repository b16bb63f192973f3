package dev.flywheel.store.partition;

import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A token bucket for reads and one for writes. A request is admitted while the balance is positive
 * and pays afterwards, when its cost is known, so the balance can be a debt. It starts with one
 * second's worth.
 */
public final class Allowance {
  private static final long SECOND = 1_000_000_000;
  private static final long UNUSED = Long.MIN_VALUE;

  // A balance is stored as the time at which it was, or will be, zero.
  private final AtomicLong readsEmptyAt = new AtomicLong(UNUSED);
  private final AtomicLong writesEmptyAt = new AtomicLong(UNUSED);

  public boolean admits(Access access, InstantSource clock) {
    // The clock is read last. With an older time, a concurrent payment would look like a debt.
    return emptyAt(access).get() < clock.millis() * 1_000_000;
  }

  /** Pays units from a bucket that fills at a rate a second, and holds some seconds' worth. */
  public void pay(Access access, double units, long rate, int burstSeconds, InstantSource clock) {
    long now = clock.millis() * 1_000_000;
    long cost = (long) Math.ceil(units * SECOND / rate);
    emptyAt(access)
        .updateAndGet(
            at -> cost + (at == UNUSED ? now - SECOND : Math.max(at, now - burstSeconds * SECOND)));
  }

  private AtomicLong emptyAt(Access access) {
    return access == Access.READ ? readsEmptyAt : writesEmptyAt;
  }
}
