package dev.flywheel.cache.entry;

import dev.flywheel.cache.scope.Doubts;
import dev.flywheel.cache.scope.Scopes;
import dev.flywheel.cache.scope.Token;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Decides how long an answer may be served. */
public final class Lifetimes {
  /** Entries that were filled together should not expire together. */
  private static final double JITTER = 0.1;

  private final Scopes scopes;
  private final Doubts doubts;
  private final long unsettledNanos;

  public Lifetimes(Scopes scopes, Doubts doubts, Duration unsettledTtl) {
    this.scopes = scopes;
    this.doubts = doubts;
    this.unsettledNanos = unsettledTtl.toNanos();
  }

  /**
   * When the answer to a request expires. Call this after taking the token and before sending the
   * request: doubt that arises later kills the token, and doubt that ends later still applies.
   */
  public long expiry(EntryKey key, Token token, long startedAt) {
    if (scopes.isOff(key.table().scope())) {
      return startedAt;
    }
    long nanos = key.table().settings().ttl(key.kind()).toNanos();
    if (doubts.covers(token, startedAt)) {
      nanos = Math.min(nanos, unsettledNanos);
    }
    return startedAt + nanos - (long) (nanos * JITTER * ThreadLocalRandom.current().nextDouble());
  }
}
