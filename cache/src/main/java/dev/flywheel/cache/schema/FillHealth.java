package dev.flywheel.cache.schema;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Whether a table's fills keep failing where its clients' own reads work, as when strongly
 * consistent reads are down. Misses then skip the fill, apart from one a second that finds out when
 * it is over.
 */
public final class FillHealth {
  private static final int FAILURES = 3;
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final AtomicInteger failuresInARow = new AtomicInteger();
  private final AtomicLong triedAt = new AtomicLong();

  public boolean allowsFill(long now) {
    if (failuresInARow.get() < FAILURES) {
      return true;
    }
    long last = triedAt.get();
    return now - last >= RETRY_NANOS && triedAt.compareAndSet(last, now);
  }

  public void filled() {
    if (failuresInARow.get() != 0) {
      failuresInARow.set(0);
    }
  }

  /** A client's own read was answered, and the fill for it was not. */
  public void failedAlone(long now) {
    triedAt.set(now);
    failuresInARow.updateAndGet(count -> Math.min(FAILURES, count + 1));
  }
}
