package dev.flywheel.protocol;

import java.util.Locale;

/** What the cache did for a request. */
public enum CacheOutcome {
  HIT,
  MISS,
  /** A batch in which only some keys hit, or a query that read only the items that it lacked. */
  PARTIAL,
  /** A miss that an expired answer stood in for, since the backend failed or hung. */
  STALE,
  BYPASS;

  /** The spelling in metrics and in the {@code Cache-Status} header. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
