package dev.flywheel.cache;

import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.schema.CachedSource;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.cache.stats.CacheStats;
import dev.flywheel.cache.stats.Explanation;
import dev.flywheel.cache.stats.Forecast;
import dev.flywheel.cache.stats.HotKey;
import dev.flywheel.cache.stats.TableStats;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.Item;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What an operator can see of a cache, and do to it. Where a table is null, all are meant. Changes
 * reach the whole fleet.
 */
public final class CacheAdmin {
  private final CacheParts parts;
  private volatile CacheSettings settings;

  CacheAdmin(CacheSettings settings, CacheParts parts) {
    this.settings = settings;
    this.parts = parts;
  }

  public CacheSettings settings() {
    return settings;
  }

  /**
   * Changes the lifetimes and the tables' settings, on this proxy alone. What is cached stays, for
   * no longer than the new lifetimes allow.
   */
  public synchronized void reconfigure(
      TableSettings defaults, Map<String, TableSettings> tables, Duration uncertainTtl) {
    settings = settings.withTables(defaults, tables).withUncertainTtl(uncertainTtl);
    parts.coherence.setBrief(uncertainTtl);
    for (CachedTable shortened : parts.tables.reconfigure(settings)) {
      shortened.sources().forEach(source -> source.ranges().shorten());
      parts.entries.shorten(shortened.schema(), shortened::longestLifetime);
    }
  }

  /**
   * What is cached for a key or a partition key, of a table or of one of its indexes.
   *
   * @throws DynamoException if that is not in use here, or the key does not fit it
   */
  public Explanation explain(String table, @Nullable String index, Item key) {
    CachedTable found = parts.tables.find(table);
    CachedSource source = found == null ? null : found.source(index);
    if (found == null || source == null) {
      throw new DynamoException(ErrorType.RESOURCE_NOT_FOUND, "No such table or index is cached");
    }
    return parts.explainer.explain(found, source, key);
  }

  public CacheStats stats() {
    return parts.stats;
  }

  /** The tables in use, by name. One that is deleted, or idle for long, leaves with its counts. */
  public Map<String, TableStats> tables() {
    return parts.tables.stats();
  }

  public @Nullable TableSchema schema(String table) {
    CachedTable found = parts.tables.find(table);
    return found == null ? null : found.schema();
  }

  public Forecast forecast() {
    return parts.sizing.forecast();
  }

  /** From now on each range keeps the query that filled it, for {@link #hotReads}. */
  public void rememberQueries() {
    parts.ranges.rememberQueries();
  }

  /** The GetItems and queries that would fetch again what has been hit, the hottest first. */
  public List<Request> hotReads(int most) {
    return parts.hotReads.apply(most);
  }

  public int uncertainScopes() {
    return parts.coherence.uncertainScopes();
  }

  /** How many scopes a table, an entry, a fill or a write holds. */
  public int heldScopes() {
    return parts.coherence.generations().size();
  }

  public List<HotKey> hottest(@Nullable String table, int limit) {
    return parts.hotKeys.hottest(table, limit);
  }

  /**
   * Invalidates an item, wherever it is cached. It fails with a {@link DynamoException} if the
   * table cannot be described or the key does not fit it.
   */
  public CompletableFuture<Void> evict(String table, Item key) {
    return parts
        .tables
        .resolve(List.of(table))
        .thenRun(
            () -> {
              CachedTable found = parts.tables.find(table);
              if (found != null) {
                parts.outsideChanges.evict(found, key);
              } else if (parts.tables.isOff(table)) {
                flush(table); // A peer may have it on.
              } else {
                throw new DynamoException(ErrorType.RESOURCE_NOT_FOUND, "No such table is cached");
              }
            });
  }

  public void flush(@Nullable String table) {
    parts.coherence.announce(Notice.Kind.INVALIDATE, scopeOf(table), 0);
  }

  /** While caching is off, requests are forwarded unchanged. The two switches are independent. */
  public void switchCaching(@Nullable String table, boolean on) {
    parts.coherence.announce(
        on ? Notice.Kind.SWITCH_ON : Notice.Kind.SWITCH_OFF, scopeOf(table), 0);
  }

  /** Whether this switch is off. A table is also uncached while the switch for all is. */
  public boolean isSwitchedOff(@Nullable String table) {
    return parts.coherence.isSwitchedOff(scopeOf(table));
  }

  private static Scope scopeOf(@Nullable String table) {
    return table == null ? Scope.EVERYTHING : Scope.named(table);
  }
}
