package dev.flywheel.protocol;

/**
 * What a request allows the cache to do.
 *
 * @param maxAgeNanos the oldest cached answer that the client accepts: 0 for {@code no-cache}
 * @param noStore the read must go to the backend as it is, and its reply must not be kept
 * @param staleIfErrorNanos how long past its expiry an answer may stand in for a failure, or {@link
 *     #UNSAID}
 */
public record CacheControl(long maxAgeNanos, boolean noStore, long staleIfErrorNanos) {
  public static final long UNSAID = -1;

  /** The {@link #maxAgeNanos} of a request that sets no bound. */
  public static final long ANY_AGE = Long.MAX_VALUE;

  public static final CacheControl DEFAULT = new CacheControl(ANY_AGE, false);

  public CacheControl(long maxAgeNanos, boolean noStore) {
    this(maxAgeNanos, noStore, UNSAID);
  }
}
