package dev.flywheel.proxy.fleet;

import dev.flywheel.cache.peer.Scope;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The tables that this member writes, and the writes that wait until the others know of theirs. A
 * claim lasts as long as the member: one that had lapsed could not be renewed over a lost link.
 */
final class Claims {
  /** Past this many tables the member claims them all, which keeps its heartbeats small. */
  static final int CAPACITY = 256;

  private static final System.Logger LOG = System.getLogger(Claims.class.getName());
  private static final long EVERYTHING = Scope.EVERYTHING.id();

  private record Waiter(long table, CompletableFuture<?> write) {}

  private final FleetStats stats;
  private final Set<Long> claimed = new HashSet<>();
  private final List<Waiter> waiters = new ArrayList<>();
  private volatile Set<Long> announced = Set.of();
  private boolean warned;

  Claims(Set<Long> declared, FleetStats stats) {
    this.stats = stats;
    declared.forEach(this::add);
  }

  /** May be called from any thread. */
  boolean isAnnounced(long table) {
    Set<Long> tables = announced;
    return tables.contains(table) || tables.contains(EVERYTHING);
  }

  /** Claims the table, and lets the write go once that is announced. */
  void claim(long table, CompletableFuture<?> write) {
    if (isAnnounced(table)) {
      write.complete(null);
    } else {
      add(table);
      waiters.add(new Waiter(table, write));
    }
  }

  Set<Long> all() {
    return Set.copyOf(claimed);
  }

  /** A message that named these tables has come back. */
  void announced(Set<Long> tables) {
    announced = tables;
    warned = false;
    List<Waiter> ready = waiters.stream().filter(waiter -> isAnnounced(waiter.table())).toList();
    waiters.removeIf(waiter -> isAnnounced(waiter.table()));
    ready.forEach(waiter -> waiter.write().complete(null));
  }

  /** Nothing can be announced for now, and writes must not fail for that. */
  void letGo() {
    if (!waiters.isEmpty() && !warned) {
      warned = true;
      LOG.log(
          Level.WARNING,
          "Fleet: writing a table that could not be announced. Members that still have the link"
              + " may not see it until ours is back. --fleet-writes announces tables at start.");
    }
    List<Waiter> all = List.copyOf(waiters);
    waiters.clear();
    stats.unannouncedWrites.add(all.size());
    all.forEach(waiter -> waiter.write().complete(null));
  }

  private void add(long table) {
    if (!claimed.contains(EVERYTHING)) {
      claimed.add(table);
      if (table == EVERYTHING || claimed.size() > CAPACITY) {
        claimed.clear();
        claimed.add(EVERYTHING);
      }
    }
  }
}
