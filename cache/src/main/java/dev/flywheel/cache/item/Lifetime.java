package dev.flywheel.cache.item;

import java.util.concurrent.TimeUnit;

/**
 * How long an answer may be served.
 *
 * @param bornAt when the request that brought the answer started
 */
public record Lifetime(long bornAt, long expiresAt) {
  /** An answer is hot, and refreshed ahead, if it is hit this often once its refresh is due. */
  public static final int HOT_HITS = 2;

  private static final long MAX_REFRESH_WINDOW = TimeUnit.SECONDS.toNanos(10);

  public boolean hasExpired(long now) {
    return now - expiresAt >= 0;
  }

  /** Whether a reader who accepts nothing older than this may have the answer. */
  public boolean suits(long now, long maxAge) {
    return !hasExpired(now) && Math.max(now - bornAt, 0) < maxAge;
  }

  /** Whether this is the last quarter of its life, or its last ten seconds. */
  public boolean isRefreshDue(long now) {
    return expiresAt - now < Math.min((expiresAt - bornAt) / 4, MAX_REFRESH_WINDOW);
  }

  /** The lifetime of an answer that is made of both. */
  public Lifetime and(Lifetime other) {
    return new Lifetime(earlier(bornAt, other.bornAt), earlier(expiresAt, other.expiresAt));
  }

  /** A lifetime of the same length that began no later than this. */
  public Lifetime bornBy(long time) {
    return bornAt - time <= 0 ? this : new Lifetime(time, expiresAt - (bornAt - time));
  }

  private static long earlier(long a, long b) {
    return a - b < 0 ? a : b;
  }
}
