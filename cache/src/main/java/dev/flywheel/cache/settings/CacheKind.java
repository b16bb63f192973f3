package dev.flywheel.cache.settings;

/** The two caches. Scans live in the query cache. */
public enum CacheKind {
  ITEM,
  QUERY
}
