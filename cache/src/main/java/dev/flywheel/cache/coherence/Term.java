package dev.flywheel.cache.coherence;

import java.time.Duration;

/**
 * The longest {@link Lifetime} that the settings allow.
 *
 * @param keptNanos beyond its expiry
 */
public record Term(long ttlNanos, long keptNanos) {
  /** What is not cached is not kept either. */
  public static Term of(Duration ttl, long keptNanos) {
    return new Term(ttl.toNanos(), ttl.isZero() ? 0 : keptNanos);
  }
}
