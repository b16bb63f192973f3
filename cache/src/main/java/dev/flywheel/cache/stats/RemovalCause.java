package dev.flywheel.cache.stats;

/** Why an entry left the cache. */
public enum RemovalCause {
  /** Evicted to keep within the budget. */
  SIZE,
  EXPIRED,
  /** Its scope was invalidated. */
  INVALIDATED,
  /** A newer answer took its place while it was still good. */
  REPLACED,
  /** It differed from the backend, or was too old for a client that then read a newer answer. */
  AUDIT
}
