package dev.flywheel.proxy.follow;

import java.time.Duration;

/**
 * Estimates how far a shard has been read, erring towards lag.
 *
 * <p>GetRecords never says that a reader has caught up, and a page can be empty although records
 * lie ahead. But consumers that poll once a second do keep up. So a page that is not full is taken
 * to cover a second of the stream, and a reader that has fallen behind needs many to catch up.
 */
final class ShardProgress {
  private static final Duration COVERED_BY_A_PAGE = Duration.ofSeconds(1);

  /** After this many empty pages from its beginning, a shard is taken to have no record yet. */
  private static final int LEADING_EMPTY_PAGES = 100;

  /** The time in the stream that the iterator has reached. */
  private long iteratorAt;

  private int leadingPagesLeft;
  private volatile long currentAt;

  ShardProgress(long currentAt) {
    this.currentAt = currentAt;
    iteratorAt = currentAt;
  }

  void startAtBeginning() {
    leadingPagesLeft = LEADING_EMPTY_PAGES;
  }

  /** The lag ends only with the next page, so that a shard which cannot be read keeps its lag. */
  void startAtEnd(long now) {
    leadingPagesLeft = 0;
    iteratorAt = now;
  }

  void pageRead(boolean hasRecords, boolean full, long askedAt, long now) {
    leadingPagesLeft = hasRecords ? 0 : Math.max(0, leadingPagesLeft - 1);
    if (!full) {
      // Adding the call's own time keeps a slow upstream from counting as a growing backlog.
      long reached = iteratorAt + COVERED_BY_A_PAGE.toNanos() + (now - askedAt);
      iteratorAt = reached - askedAt < 0 ? reached : askedAt;
    }
    if (!awaitsFirstRecord()) {
      currentAt = iteratorAt;
    }
  }

  /** Whether only empty pages have come since the shard's beginning, and a record may follow. */
  boolean awaitsFirstRecord() {
    return leadingPagesLeft > 0;
  }

  boolean isBehindBy(Duration backlog, long now) {
    return now - iteratorAt > backlog.toNanos();
  }

  /** All that the shard offered before this time has been read. Any thread may call it. */
  long currentAt() {
    return currentAt;
  }
}
