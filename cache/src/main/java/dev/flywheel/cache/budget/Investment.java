package dev.flywheel.cache.budget;

/** One fill's claim on what its hits save. */
public final class Investment {
  /** Without a cap, one very hot key would pay for filling every key that is read once. */
  private static final int MAX_RETURN = 4;

  private final Account account;

  // Racy: two hits at once may both be paid in.
  private int unearned;

  Investment(Account account, int halfUnits) {
    this.account = account;
    this.unearned = MAX_RETURN * halfUnits;
  }

  /**
   * Pays a hit's saving into the account that paid for the fill, and returns what is left of it.
   */
  public int earn(int halfUnits) {
    int taken = Math.min(halfUnits, unearned);
    if (taken <= 0) {
      return halfUnits;
    }
    unearned -= taken;
    account.earn(taken, 100);
    return halfUnits - taken;
  }
}
