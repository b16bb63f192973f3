package dev.flywheel.cache.coherence;

import dev.flywheel.cache.stats.Explanation;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * How long something that is cached may be served.
 *
 * @param bornAt when the request that brought it started
 * @param keptUntil how long it is kept in case the backend fails: its expiry, or later
 * @param isBrief whether it was cut short since it may lack a write
 */
public record Lifetime(long bornAt, long expiresAt, long keptUntil, boolean isBrief) {
  /** An answer is hot, and refreshed ahead, if it is hit this often once its refresh is due. */
  public static final int HOT_HITS = 2;

  private static final long MAX_REFRESH_WINDOW = TimeUnit.SECONDS.toNanos(10);

  /** Kept for so long beyond its expiry, unless it is not cached at all. */
  public static Lifetime of(long bornAt, long ttlNanos, long keptNanos) {
    long expiresAt = bornAt + ttlNanos;
    return new Lifetime(bornAt, expiresAt, expiresAt + (ttlNanos == 0 ? 0 : keptNanos), false);
  }

  /** From its birth to its expiry. */
  public long nanos() {
    return expiresAt - bornAt;
  }

  public boolean hasExpired(long now) {
    return now - expiresAt >= 0;
  }

  public boolean isKept(long now) {
    return now - keptUntil < 0;
  }

  /** Whether a reader who accepts nothing older than this may have the answer. */
  public boolean suits(long now, long maxAge) {
    return !hasExpired(now) && Math.max(now - bornAt, 0) < maxAge;
  }

  /** Whether this is the last quarter of its life, or its last ten seconds. */
  public boolean isRefreshDue(long now) {
    return expiresAt - now < Math.min(nanos() / 4, MAX_REFRESH_WINDOW);
  }

  /** The lifetime of an answer that is made of both. */
  public Lifetime and(Lifetime other) {
    return new Lifetime(
        earlier(bornAt, other.bornAt),
        earlier(expiresAt, other.expiresAt),
        earlier(keptUntil, other.keptUntil),
        isBrief || other.isBrief);
  }

  /** The lifetime of a range that takes in a row: it is then as old as the row, and as brief. */
  public Lifetime withRow(Lifetime row) {
    long sooner = bornAt - row.bornAt;
    Lifetime asOld =
        sooner <= 0
            ? this
            : new Lifetime(row.bornAt, expiresAt - sooner, keptUntil - sooner, isBrief);
    return row.isBrief ? asOld.and(row) : asOld;
  }

  /** Expired by this time, but kept as long as before. */
  public Lifetime expiredBy(long time) {
    return new Lifetime(bornAt, earlier(expiresAt, time), keptUntil, isBrief);
  }

  /** For an answer that may lack a write: no longer than this, and not kept once it has expired. */
  public Lifetime brief(long nanos) {
    long end = earlier(expiresAt, bornAt + nanos);
    return new Lifetime(bornAt, end, end, true);
  }

  public Explanation.Ages ages(long now) {
    return new Explanation.Ages(Duration.ofNanos(now - bornAt), Duration.ofNanos(expiresAt - now));
  }

  /** No longer than this, and kept as long beyond its expiry as before. */
  Lifetime atMost(long nanos) {
    long less = Math.max(0, nanos() - nanos);
    return new Lifetime(bornAt, expiresAt - less, keptUntil - less, isBrief);
  }

  private static long earlier(long a, long b) {
    return a - b < 0 ? a : b;
  }
}
