package dev.flywheel.cache.settings;

import java.time.Duration;

/** What is cached of one index, and for how long. A lifetime of zero switches its cache off. */
public record IndexSettings(Duration queryTtl, boolean cacheScans) {
  public static final IndexSettings OFF = new IndexSettings(Duration.ZERO, false);
}
