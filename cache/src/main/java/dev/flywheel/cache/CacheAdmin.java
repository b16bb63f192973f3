package dev.flywheel.cache;

import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.read.HotKeys;
import dev.flywheel.cache.scope.Doubts;
import dev.flywheel.cache.scope.Scopes;
import dev.flywheel.cache.scope.Tokens;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.stats.CacheStats;
import dev.flywheel.cache.stats.HotKey;
import dev.flywheel.cache.stats.TableStats;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.cache.table.Tables;
import dev.flywheel.cache.write.Invalidator;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.Item;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What an operator can see of a cache, and do to it. Where a table is null, all are meant. Changes
 * reach the whole fleet.
 */
public final class CacheAdmin {
  private final CacheSettings settings;
  private final CacheStats stats;
  private final Tables tables;
  private final Scopes scopes;
  private final Doubts doubts;
  private final Tokens tokens;
  private final Invalidator invalidator;
  private final HotKeys hotKeys;

  public CacheAdmin(
      CacheSettings settings,
      CacheStats stats,
      Tables tables,
      Scopes scopes,
      Doubts doubts,
      Tokens tokens,
      Invalidator invalidator,
      HotKeys hotKeys) {
    this.settings = settings;
    this.stats = stats;
    this.tables = tables;
    this.scopes = scopes;
    this.doubts = doubts;
    this.tokens = tokens;
    this.invalidator = invalidator;
    this.hotKeys = hotKeys;
  }

  public CacheSettings settings() {
    return settings;
  }

  public CacheStats stats() {
    return stats;
  }

  /** The tables in use, by name. One that is deleted, or idle for long, leaves with its counts. */
  public Map<String, TableStats> tables() {
    return tables.stats();
  }

  public @Nullable TableSchema schema(String table) {
    CachedTable found = tables.find(table);
    return found == null ? null : found.schema();
  }

  public int unsettledScopes() {
    return doubts.size();
  }

  /** How many scopes an entry, a fill or a write holds. */
  public int heldScopes() {
    return tokens.size();
  }

  public List<HotKey> hottest(@Nullable String table, int limit) {
    return hotKeys.hottest(table, limit);
  }

  /**
   * Drops an item and the pages that may hold it. It fails with a {@link DynamoException} if the
   * table cannot be described or the key does not fit it.
   */
  public CompletableFuture<Void> evict(String table, Item key) {
    return tables
        .resolve(List.of(table))
        .thenRun(
            () -> {
              CachedTable found = tables.find(table);
              if (found != null) {
                Keys.check(found.schema().key(), key);
                invalidator.evict(found, key);
              } else if (tables.isOff(table)) {
                flush(table); // A peer may have it on.
              } else {
                throw new DynamoException(ErrorType.RESOURCE_NOT_FOUND, "No such table is cached");
              }
            });
  }

  public void flush(@Nullable String table) {
    scopes.kill(scopeOf(table));
  }

  /** While caching is off, requests are forwarded unchanged. The two switches are independent. */
  public void switchCaching(@Nullable String table, boolean on) {
    Notice.Kind kind = on ? Notice.Kind.SWITCH_ON : Notice.Kind.SWITCH_OFF;
    scopes.announce(Notice.of(kind, scopeOf(table), 0));
  }

  /** Whether this switch is off. A table is also uncached while the switch for all is. */
  public boolean isSwitchedOff(@Nullable String table) {
    return scopes.switchedOff().contains(scopeOf(table).id());
  }

  private static Scope scopeOf(@Nullable String table) {
    return table == null ? Scope.EVERYTHING : Scope.named(table);
  }
}
