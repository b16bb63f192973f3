package dev.flywheel.cache.budget;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Read units that the cache may spend beyond what its clients' reads would cost. It is paid into
 * only from savings and from a small allowance, so a workload's cost is bounded whatever it does.
 */
public final class Account implements Payer {
  /** The balance is kept in hundredths of a half unit, the least that a read costs. */
  private static final int CENTS = 100;

  private final AtomicLong cents;

  /** Old savings must not pay for a long run of waste after the traffic has changed. */
  private volatile long maxCents;

  /** It starts with so many half units, and saves up no more than that. */
  public Account(int halfUnits) {
    maxCents = (long) halfUnits * CENTS;
    cents = new AtomicLong(maxCents);
  }

  public boolean isInCredit() {
    return cents.get() > 0;
  }

  public void spend(int halfUnits) {
    cents.addAndGet(-(long) halfUnits * CENTS);
  }

  /** Pays in so many per cent of an amount. */
  public void earn(int halfUnits, int percent) {
    if (cents.get() < maxCents) {
      cents.addAndGet((long) halfUnits * percent);
    }
  }

  @Override
  public Investment pay(int halfUnits) {
    spend(halfUnits);
    return new Investment(this, halfUnits);
  }

  void saveAtMost(int halfUnits) {
    long most = (long) halfUnits * CENTS;
    if (most != maxCents) {
      maxCents = most;
    }
  }
}
