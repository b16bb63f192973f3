package dev.flywheel.cache.coherence;

/**
 * How old an answer a reader accepts in place of the backend's failure.
 *
 * @param pastExpiry how long ago the answer may have expired
 */
public record Staleness(long now, long pastExpiry, long maxAge) {
  public boolean accepts(Lifetime lifetime) {
    return lifetime.isKept(now) && lifetime.suits(now - pastExpiry, maxAge);
  }

  /** The same for data that outlives the lifetime which this reader is due. */
  public Staleness forLifetime(long ttlNanos) {
    return new Staleness(now, pastExpiry, Math.min(maxAge, ttlNanos));
  }
}
