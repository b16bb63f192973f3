package dev.flywheel.store.partition;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;

/** The capacity units that each of a table's hash slots serves a second. */
public final class Heat {
  private static final double[] IDLE = new double[2 * HashRange.SLOTS];

  private final AtomicLongArray halfUnits = new AtomicLongArray(IDLE.length);
  private volatile boolean used;
  private volatile double[] rates = IDLE;

  public void add(Access access, int slot, double units) {
    halfUnits.addAndGet(cell(access, slot), (long) (2 * units));
    if (!used) {
      used = true;
    }
  }

  /** Turns what was added during the last period into rates. One thread calls this. */
  public void sample(long periodMillis) {
    if (!used) {
      rates = IDLE;
      return;
    }
    used = false;
    double[] sampled = new double[IDLE.length];
    Arrays.setAll(sampled, cell -> halfUnits.getAndSet(cell, 0) * 500.0 / periodMillis);
    rates = sampled;
  }

  /** Whether the last period saw no request. */
  public boolean isIdle() {
    return rates == IDLE;
  }

  public double rate(Access access, int slot) {
    return rates[cell(access, slot)];
  }

  private static int cell(Access access, int slot) {
    return access == Access.READ ? slot : HashRange.SLOTS + slot;
  }
}
