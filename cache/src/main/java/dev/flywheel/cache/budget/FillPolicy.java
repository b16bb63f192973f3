package dev.flywheel.cache.budget;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether one kind of read, on one table or index, is worth filling.
 *
 * <p>A fill is strongly consistent, and so costs twice the client's own read. The difference comes
 * out of an {@link Account}, which the fill's hits pay back. Where they do, the account stays in
 * credit and every miss is filled. Where they do not, only a small allowance comes in, which keeps
 * a sample of fills going. Each sampled key that turns out hot pays for several more, so a change
 * of traffic is soon followed.
 */
public final class FillPolicy {
  /** So that a new table is cached from its first read. */
  private static final int FIRST_FILLS = 80;

  /** What an uncached read adds to its account, as a share of its own cost. */
  private static final int ALLOWANCE_PERCENT = 4;

  /** An account saves up for at most this many fills. */
  private static final int MAX_SAVED_FILLS = 32;

  private static final double CLOSE_ENOUGH = 0.01;

  // Keys that have missed before are far likelier to be hot, so cold keys must not use up their
  // credit.
  private final Account newKeys = new Account(0);
  private final Account repeatedKeys = new Account(0);
  private final AtomicInteger firstFillsLeft = new AtomicInteger(FIRST_FILLS);

  // A moving average. Racy, which only loses a sample.
  private volatile double typicalHalfUnits = 1;

  /** Who pays for filling so many keys, or null if they should be read uncached. */
  public @Nullable Payer payer(boolean missedBefore, int keys) {
    Account account = missedBefore ? repeatedKeys : newKeys;
    if (firstFillsLeft.get() > 0 && firstFillsLeft.getAndAdd(-keys) > 0) {
      return halfUnits -> new Investment(account, halfUnits);
    }
    if (account.isInCredit()) {
      return account;
    }
    account.earn(keys * typicalHalfUnits(), ALLOWANCE_PERCENT);
    return null;
  }

  /** Notes what the client's own read would have cost, as a fill has shown. */
  public void observe(int halfUnits) {
    double typical = typicalHalfUnits;
    // Writing what is already there would make the other threads' misses fetch it again.
    if (Math.abs(halfUnits - typical) > CLOSE_ENOUGH) {
      typicalHalfUnits = typical + (halfUnits - typical) / 8;
    }
    newKeys.saveAtMost(MAX_SAVED_FILLS * typicalHalfUnits());
    repeatedKeys.saveAtMost(MAX_SAVED_FILLS * typicalHalfUnits());
  }

  /** What such a read costs when it is eventually consistent, going by recent fills. */
  public int typicalHalfUnits() {
    return (int) Math.round(typicalHalfUnits);
  }
}
