package dev.flywheel.cache.settings;

import java.time.Duration;

/** What is cached of one table, and for how long. A lifetime of zero switches that cache off. */
public record TableSettings(Duration itemTtl, Duration queryTtl, boolean cacheScans) {
  public static final TableSettings DEFAULTS =
      new TableSettings(Duration.ofMinutes(5), Duration.ofMinutes(5), false);
  public static final TableSettings OFF = new TableSettings(Duration.ZERO, Duration.ZERO, false);

  public boolean isOff() {
    return itemTtl.isZero() && queryTtl.isZero();
  }

  public Duration ttl(CacheKind kind) {
    return kind == CacheKind.ITEM ? itemTtl : queryTtl;
  }
}
