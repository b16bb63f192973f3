package dev.flywheel.proxy.follow;

/**
 * Limits how often all streams together ask again for a shard's children. DescribeStream allows ten
 * calls a second, and many tables at once must not take them from the tables' own consumers.
 */
final class ListingAllowance {
  private long nextAt;

  ListingAllowance(long now) {
    nextAt = now;
  }

  boolean tryTake(long now) {
    if (now - nextAt < 0) {
      return false;
    }
    nextAt = now + ShardFinder.PAUSE.toNanos();
    return true;
  }
}
