package dev.flywheel.protocol;

import java.util.Locale;

/** What the cache did for a request. */
public enum CacheOutcome {
  HIT,
  MISS,
  /** A batch in which some keys hit and some did not. */
  PARTIAL,
  BYPASS;

  /** The spelling in metrics and in the {@code Cache-Status} header. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
