package dev.flywheel.proxy.fleet;

import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.cache.peer.Scope;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is known of another member. */
final class Peer {
  private static final Set<Long> ANY_TABLE = Set.of(Scope.EVERYTHING.id());

  private final FleetMember cache;
  private final Map<Long, Runnable> doubts = new HashMap<>();
  private boolean silent;

  /**
   * Null until one is heard, and again after a gap or a lost link, which may have held a newer one.
   */
  Message.@Nullable Status status;

  long lastNumber;
  long heardAt;

  /** How long it has gone unheard while our own link was up. */
  long missedNanos;

  /** Whether we know all that it could tell in a briefing. */
  boolean briefed;

  Peer(FleetMember cache, long heardAt) {
    this.cache = cache;
    this.heardAt = heardAt;
  }

  boolean isSilent() {
    return silent;
  }

  /** The tables that its silence unsettles. */
  Set<Long> doubted() {
    return Set.copyOf(doubts.keySet());
  }

  /** Unsettles the tables that it writes. */
  void fallSilent() {
    doubt(status == null ? ANY_TABLE : status.writes());
  }

  /** Holds it silent, and unsettles these tables besides any others. */
  void doubt(Set<Long> tables) {
    silent = true;
    tables.forEach(table -> doubts.computeIfAbsent(table, cache::holdUncertain));
  }

  /** It is back, has left, or is forgotten. */
  void settle() {
    silent = false;
    doubts.values().forEach(Runnable::run);
    doubts.clear();
  }
}
