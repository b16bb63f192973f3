package dev.flywheel.tools.client;

import dev.flywheel.protocol.CacheOutcome;
import java.util.Locale;

/** Reads the {@code Cache-Status} header. */
public final class CacheStatus {
  private CacheStatus() {}

  public static CacheOutcome parse(String header) {
    String status = header.toLowerCase(Locale.ROOT);
    if (status.contains("; hit")) {
      return CacheOutcome.HIT;
    }
    if (status.contains("fwd=miss")) {
      return CacheOutcome.MISS;
    }
    return status.contains("fwd=partial") ? CacheOutcome.PARTIAL : CacheOutcome.BYPASS;
  }
}
