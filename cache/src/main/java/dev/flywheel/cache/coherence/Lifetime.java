package dev.flywheel.cache.coherence;

import dev.flywheel.cache.stats.Explanation;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * How long an answer may be served.
 *
 * @param bornAt when the request that brought the answer started
 * @param keptUntil how long it is kept in case the backend fails: its expiry, or later
 */
public record Lifetime(long bornAt, long expiresAt, long keptUntil) {
  /** An answer is hot, and refreshed ahead, if it is hit this often once its refresh is due. */
  public static final int HOT_HITS = 2;

  private static final long MAX_REFRESH_WINDOW = TimeUnit.SECONDS.toNanos(10);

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
    return expiresAt - now < Math.min((expiresAt - bornAt) / 4, MAX_REFRESH_WINDOW);
  }

  /** The lifetime of an answer that is made of both. */
  public Lifetime and(Lifetime other) {
    return new Lifetime(
        earlier(bornAt, other.bornAt),
        earlier(expiresAt, other.expiresAt),
        earlier(keptUntil, other.keptUntil));
  }

  /** A lifetime of the same length that began no later than this. */
  public Lifetime bornBy(long time) {
    long sooner = bornAt - time;
    return sooner <= 0 ? this : new Lifetime(time, expiresAt - sooner, keptUntil - sooner);
  }

  /** For an answer that may lack a write: no longer than this, and not kept once it has expired. */
  public Lifetime cutTo(long nanos) {
    long end = earlier(expiresAt, bornAt + nanos);
    return new Lifetime(bornAt, end, end);
  }

  /** This lifetime, or a shorter one if the term allows less. */
  public Lifetime within(Term term) {
    long end = bornAt + term.ttlNanos();
    Lifetime both = and(new Lifetime(bornAt, end, end + term.keptNanos()));
    return both.equals(this) ? this : both;
  }

  /** Expired by this time, but kept as long as before. */
  public Lifetime expiredBy(long time) {
    return new Lifetime(bornAt, earlier(expiresAt, time), keptUntil);
  }

  public Explanation.Ages ages(long now) {
    return new Explanation.Ages(Duration.ofNanos(now - bornAt), Duration.ofNanos(expiresAt - now));
  }

  private static long earlier(long a, long b) {
    return a - b < 0 ? a : b;
  }
}
