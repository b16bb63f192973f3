package dev.flywheel.cache.stats;

/** Why a request went to the backend without a look at the cache. */
public enum BypassReason {
  WRITE,
  CONSISTENT_READ,
  /** Transactional and PartiQL reads, streams, table management and unknown operations. */
  UNCACHEABLE_OPERATION,
  /** A Scan, where scans are not cached. */
  SCAN,
  /** Caching is off for the table, by its settings or by the switch. */
  OFF,
  /** The request failed our validation, or has a parameter that we do not know. */
  NOT_UNDERSTOOD,
  /** The table or index is absent, not ready, another account's, or could not be described. */
  UNKNOWN_TABLE,
  /** The request said {@code Cache-Control: no-store}. */
  NO_STORE,
  SHADOW
}
