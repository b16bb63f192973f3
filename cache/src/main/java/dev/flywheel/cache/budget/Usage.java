package dev.flywheel.cache.budget;

/**
 * Which uses of one cached thing Caffeine is told of. Telling it touches several cold objects,
 * which in a large cache costs as much as the rest of a hit. It must hear of the first few, to tell
 * what is reused from what is not. After that, it need hear only often enough not to evict it.
 *
 * <p>It is a superclass, so that a hit has no further object to fetch.
 */
public abstract class Usage {
  private static final int FIRST_USES = 3;

  // Racy: a lost update reports one more use.
  private byte reported;
  private short reportedIn;

  /** Notes a use in this period, and says whether it must be reported. */
  final boolean mustReport(short period) {
    if (reported < FIRST_USES) {
      reported++;
    } else if (reportedIn == period) {
      return false;
    }
    reportedIn = period;
    return true;
  }
}
