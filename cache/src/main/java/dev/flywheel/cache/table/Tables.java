package dev.flywheel.cache.table;

import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.scope.Scopes;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.cache.stats.TableStats;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.table.TableListener;
import dev.flywheel.protocol.table.TableNames;
import dev.flywheel.protocol.table.TableSchema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The tables in use, with their schemas kept current. Look-ups take no lock; changes take this
 * object's.
 */
public final class Tables {
  /** How soon a table that was re-created or altered behind the proxy is noticed. */
  private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** The least time between two descriptions that requests cause. */
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final long IDLE_NANOS = TimeUnit.MINUTES.toNanos(10);
  private static final CompletableFuture<?> DONE = CompletableFuture.completedFuture(null);

  private final Describer describer;
  private final CacheSettings settings;
  private final Scopes scopes;
  private final LongSupplier clock;

  private final ConcurrentHashMap<String, CachedTable> current = new ConcurrentHashMap<>();
  private final Map<String, Watched> watched = new HashMap<>();
  private final Map<String, CompletableFuture<Void>> describing = new HashMap<>();
  private final List<TableListener> listeners = new ArrayList<>();

  /** What outlasts a change of schema. */
  private static final class Watched {
    final TableStats stats = new TableStats();
    @Nullable TableSchema announced;
    long describedAt;
    boolean suspect;
    long uses;
    long usedAt;
  }

  public Tables(Backend backend, CacheSettings settings, Scopes scopes, LongSupplier clock) {
    this.describer = new Describer(backend, clock);
    this.settings = settings;
    this.scopes = scopes;
    this.clock = clock;
  }

  /** The table of this name, or of exactly this ARN, if its schema is at hand. */
  public @Nullable CachedTable find(String nameOrArn) {
    CachedTable table = current.get(nameOrArn);
    if (table == null && TableNames.isArn(nameOrArn)) {
      table = current.get(TableNames.nameIn(nameOrArn));
      return table != null && table.schema().arn().equals(nameOrArn) ? table : null;
    }
    return table;
  }

  /** The same, unless caching is off for the table. */
  public @Nullable CachedTable findOn(String nameOrArn) {
    CachedTable table = find(nameOrArn);
    return table == null || scopes.isOff(table.scope()) ? null : table;
  }

  public TableSettings settings(String name) {
    return settings.forTable(name);
  }

  /**
   * Completes once {@link #find} knows what it can of these tables. The wait is short: a request is
   * better forwarded uncached than held up by a slow DescribeTable.
   */
  public CompletableFuture<?> resolve(Collection<String> namesOrArns) {
    CompletableFuture<?> all = DONE;
    for (String nameOrArn : namesOrArns) {
      String name = TableNames.nameIn(nameOrArn);
      if (!current.containsKey(name) && !isOff(name) && !describer.failedLately(name)) {
        all = CompletableFuture.allOf(all, describe(name));
      }
    }
    long patience = Math.min(RETRY_NANOS * 2, settings.deadline().toNanos() / 4);
    return all.isDone() ? all : all.completeOnTimeout(null, patience, TimeUnit.NANOSECONDS);
  }

  /** Whether caching is off for the table, by its settings or by the switch. */
  public boolean isOff(String name) {
    return settings.forTable(name).isOff() || scopes.isOff(Scope.named(name));
  }

  /** Whether the backend refuses to describe this table to us. */
  public boolean isDenied(String nameOrArn) {
    return describer.isDenied(TableNames.nameIn(nameOrArn));
  }

  /** Something hints that the schema is out of date: reads it again, in the background. */
  public synchronized void recheck(String name) {
    Watched table = watched.get(name);
    if (table != null) {
      table.suspect = true;
    }
  }

  /** The table was created, altered or deleted: no request may use its old schema any more. */
  public void redefined(String name) {
    forget(name);
    scopes.announce(Notice.of(Notice.Kind.REDEFINE, Scope.named(name), 0));
  }

  /** Takes in what a peer says of a schema. */
  public void heard(Notice notice) {
    for (CachedTable table : current.values()) {
      if (notice.table() == table.scope().tableName().id()) {
        if (notice.kind() == Notice.Kind.REDEFINE) {
          forget(table.name());
        } else if (notice.argument() != table.fingerprint()) {
          // Our writes may have missed an index that the peer caches.
          forget(table.name());
          scopes.kill(table.scope());
        }
      }
    }
  }

  /** Every schema may be out of date. */
  public void forgetAll() {
    current.keySet().forEach(this::forget);
  }

  /** Tells the listener of the tables in use now, and of every later change. */
  public synchronized void listen(TableListener listener) {
    listeners.add(listener);
    for (Watched table : watched.values()) {
      if (table.announced != null) {
        listener.tableSeen(table.announced);
      }
    }
  }

  /** The counts of each table in use, by name. */
  public synchronized Map<String, TableStats> stats() {
    Map<String, TableStats> stats = new HashMap<>();
    watched.forEach((name, table) -> stats.put(name, table.stats));
    return stats;
  }

  /** Describes the tables that are due, and lets go of the idle ones. */
  public void maintain() {
    describer.sweep();
    for (String name : due()) {
      var unused = describe(name);
    }
  }

  private synchronized List<String> due() {
    long now = clock.getAsLong();
    List<String> due = new ArrayList<>();
    for (Map.Entry<String, Watched> entry : Map.copyOf(watched).entrySet()) {
      String name = entry.getKey();
      Watched table = entry.getValue();
      long uses = table.stats.uses();
      if (uses != table.uses) {
        table.uses = uses;
        table.usedAt = now;
      }
      if (now - table.usedAt > IDLE_NANOS + longestTtl(name).toNanos()) {
        drop(name);
      } else if (now - table.describedAt >= (table.suspect ? RETRY_NANOS : RECHECK_NANOS)) {
        table.describedAt = now;
        table.suspect = false;
        due.add(name);
      }
    }
    return due;
  }

  private Duration longestTtl(String name) {
    return settings.forTable(name).itemTtl().plus(settings.forTable(name).queryTtl());
  }

  private synchronized void forget(String name) {
    current.remove(name);
    describing.remove(name); // A description under way may predate the change.
    describer.forget(name);
    recheck(name);
  }

  private CompletableFuture<?> describe(String name) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    synchronized (this) {
      CompletableFuture<Void> underWay = describing.putIfAbsent(name, done);
      if (underWay != null) {
        return underWay;
      }
    }
    var unused =
        describer
            .describe(name)
            .thenAccept(description -> described(name, done, description))
            .whenComplete((ignored, failure) -> done.complete(null));
    return done;
  }

  private synchronized void described(
      String name, CompletableFuture<Void> attempt, Describer.Description description) {
    if (!describing.remove(name, attempt)) {
      return;
    }
    if (description.schema() != null) {
      install(description.schema());
    } else if (description.absent() && watched.containsKey(name)) {
      drop(name);
    }
  }

  private void install(TableSchema schema) {
    String name = schema.name();
    Watched table = watched.computeIfAbsent(name, unused -> new Watched());
    table.describedAt = clock.getAsLong();
    CachedTable before = current.get(name);
    if (before != null && before.schema().equals(schema)) {
      return;
    }
    table.usedAt = table.describedAt;
    CachedTable after = new CachedTable(schema, settings.forTable(name), table.stats);
    if (before != null) {
      current.remove(name);
      scopes.kill(before.scope());
    }
    scopes.announce(Notice.of(Notice.Kind.SCHEMA, after.scope(), after.fingerprint()));
    current.put(name, after);
    if (!schema.equals(table.announced)) {
      table.announced = schema;
      listeners.forEach(listener -> listener.tableSeen(schema));
    }
  }

  private void drop(String name) {
    CachedTable table = current.remove(name);
    if (table != null) {
      scopes.apply(Notice.of(Notice.Kind.INVALIDATE, table.scope(), 0));
    }
    watched.remove(name);
    listeners.forEach(listener -> listener.tableGone(name));
  }
}
