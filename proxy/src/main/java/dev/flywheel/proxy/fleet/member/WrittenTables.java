package dev.flywheel.proxy.fleet.member;

import dev.flywheel.cache.peer.Scope;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The tables that this member writes, which the others make uncertain if it falls silent. The first
 * write to a table waits until that table is announced. A table is never taken off the list,
 * because it could not be announced again while the link is down.
 */
public final class WrittenTables {
  /** Past this many tables the member announces all tables, which keeps its heartbeats small. */
  static final int CAPACITY = 256;

  private static final System.Logger LOG = System.getLogger(WrittenTables.class.getName());
  private static final long EVERYTHING = Scope.EVERYTHING.id();

  private record Waiter(long table, CompletableFuture<?> write) {}

  private final FleetStats stats;
  private final Set<Long> written = new HashSet<>();
  private final List<Waiter> waiters = new ArrayList<>();
  private volatile Set<Long> announced = Set.of();
  private boolean warned;

  WrittenTables(Set<Long> declared, FleetStats stats) {
    this.stats = stats;
    declared.forEach(this::add);
  }

  /** May be called from any thread. */
  public boolean isAnnounced(long table) {
    Set<Long> tables = announced;
    return tables.contains(table) || tables.contains(EVERYTHING);
  }

  /** Adds the table, and lets the write go once that is announced. */
  void add(long table, CompletableFuture<?> write) {
    if (isAnnounced(table)) {
      write.complete(null);
    } else {
      add(table);
      waiters.add(new Waiter(table, write));
    }
  }

  Set<Long> all() {
    return Set.copyOf(written);
  }

  /** A message that named these tables has come back. */
  void announced(Set<Long> tables) {
    announced = tables;
    warned = false;
    List<Waiter> ready = waiters.stream().filter(waiter -> isAnnounced(waiter.table())).toList();
    waiters.removeIf(waiter -> isAnnounced(waiter.table()));
    ready.forEach(waiter -> waiter.write().complete(null));
  }

  /** The link is down, so nothing can be announced. The writes go ahead all the same. */
  void releaseWaiters() {
    if (!waiters.isEmpty() && !warned) {
      warned = true;
      LOG.log(
          Level.WARNING,
          "Fleet: writing a table that could not be announced. Members that still have the link"
              + " may not see it until ours is up.{0}",
          written.contains(EVERYTHING) ? "" : " --fleet-writes all prevents this.");
    }
    List<Waiter> all = List.copyOf(waiters);
    waiters.clear();
    stats.unannouncedWrites.add(all.size());
    all.forEach(waiter -> waiter.write().complete(null));
  }

  private void add(long table) {
    if (!written.contains(EVERYTHING)) {
      written.add(table);
      if (table == EVERYTHING || written.size() > CAPACITY) {
        written.clear();
        written.add(EVERYTHING);
      }
    }
  }
}
