package dev.flywheel.cache.range;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Read units that one table or index may spend on reads that no client has asked for and no promise
 * needs. They come from what its hits save, so a workload's cost is bounded whatever it does.
 */
public final class Savings {
  /** Of every so many units that hits save, one may be spent. */
  private static final int SAVED_PER_SPENT = 4;

  /** Old savings must not pay for a long run of waste after the traffic has changed. */
  private static final long MOST = 256 * SAVED_PER_SPENT;

  private final AtomicLong halfUnitsSaved = new AtomicLong(MOST);

  public boolean areLeft() {
    return halfUnitsSaved.get() > 0;
  }

  public void spend(int halfUnits) {
    halfUnitsSaved.addAndGet(-(long) halfUnits * SAVED_PER_SPENT);
  }

  void add(int halfUnits) {
    if (halfUnitsSaved.get() < MOST) {
      halfUnitsSaved.addAndGet(halfUnits);
    }
  }
}
