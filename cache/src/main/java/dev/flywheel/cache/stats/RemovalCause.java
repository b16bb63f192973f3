package dev.flywheel.cache.stats;

/** Why an entry left the cache. */
public enum RemovalCause {
  /** Evicted to keep within the budget. */
  SIZE,
  EXPIRED,
  /** Its scope was killed. */
  INVALIDATED,
  /** A newer answer took its place while it was still good. */
  REPLACED,
  /** The audit found that it differed from the backend. */
  AUDIT
}
