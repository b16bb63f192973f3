package dev.flywheel.cache.settings;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is cached of one table, and for how long. A lifetime of zero switches that cache off.
 *
 * @param staleIfError how long past its expiry an answer may stand in for the backend's failure
 * @param indexes the indexes that depart from the table's settings, by name
 */
public record TableSettings(
    Duration itemTtl,
    Duration queryTtl,
    boolean cacheScans,
    Duration staleIfError,
    Map<String, IndexSettings> indexes) {
  public static final TableSettings DEFAULTS =
      new TableSettings(Duration.ofMinutes(5), Duration.ofMinutes(5), false);

  public static final TableSettings OFF = new TableSettings(Duration.ZERO, Duration.ZERO, false);

  public TableSettings(Duration itemTtl, Duration queryTtl, boolean cacheScans) {
    this(itemTtl, queryTtl, cacheScans, Duration.ZERO, Map.of());
  }

  public TableSettings withStaleIfError(Duration window) {
    return new TableSettings(itemTtl, queryTtl, cacheScans, window, indexes);
  }

  /** The settings for queries and scans of an index, or of the table itself if the name is null. */
  public IndexSettings forPages(@Nullable String indexName) {
    IndexSettings own = indexName == null ? null : indexes.get(indexName);
    return own != null ? own : new IndexSettings(queryTtl, cacheScans);
  }

  public boolean isOff() {
    return longestTtl().isZero();
  }

  public Duration longestTtl() {
    Duration longest = itemTtl.compareTo(queryTtl) > 0 ? itemTtl : queryTtl;
    for (IndexSettings index : indexes.values()) {
      longest = index.queryTtl().compareTo(longest) > 0 ? index.queryTtl() : longest;
    }
    return longest;
  }
}
