package dev.flywheel.proxy.fleet.member;

import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Notice.Kind;
import dev.flywheel.cache.peer.Scope;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * The notices that wait to be sent, each once. When it is full it widens them to their tables, so
 * it never blocks a write and never loses one. Any thread may call it.
 */
final class Outbox {
  /** A message of this many is 400 kB at most, far below what a server buffers for a subscriber. */
  static final int CAPACITY = 16_384;

  private static final long EVERYTHING = Scope.EVERYTHING.id();

  /** Notices, and when the oldest of them was added. */
  record Batch(List<Notice> notices, long since) {}

  private final LongSupplier clock;
  private final FleetStats stats;
  private Set<Notice> waiting = new LinkedHashSet<>();
  private long since;

  Outbox(LongSupplier clock, FleetStats stats) {
    this.clock = clock;
    this.stats = stats;
  }

  /** Says whether the outbox was empty before. */
  synchronized boolean add(Notice notice) {
    boolean first = waiting.isEmpty();
    if (first) {
      since = clock.getAsLong();
    }
    waiting.add(notice);
    if (waiting.size() > CAPACITY) {
      stats.overflows.increment();
      widen();
    }
    return first;
  }

  synchronized boolean isEmpty() {
    return waiting.isEmpty();
  }

  synchronized Batch take() {
    Batch batch = new Batch(List.copyOf(waiting), since);
    waiting = new LinkedHashSet<>();
    return batch;
  }

  /** Takes back a batch that may not have arrived. */
  synchronized void restore(Batch batch) {
    for (Notice notice : batch.notices()) {
      add(notice);
      since = batch.since();
    }
  }

  private void widen() {
    Set<Notice> wider = new LinkedHashSet<>();
    Map<Long, Long> uncertainMillis = new HashMap<>();
    for (Notice notice : waiting) {
      switch (notice.kind()) {
        case INVALIDATE, WRITE -> uncertainMillis.putIfAbsent(notice.table(), 0L);
        case UNCERTAIN -> uncertainMillis.merge(notice.table(), notice.argument(), Math::max);
        default -> wider.add(notice);
      }
    }
    if (wider.size() + uncertainMillis.size() > CAPACITY / 2) {
      wider.clear();
      wider.add(new Notice(Kind.REDEFINE, EVERYTHING, EVERYTHING, 0));
      wider.add(whole(EVERYTHING, uncertainMillis.values().stream().reduce(0L, Math::max)));
    } else {
      uncertainMillis.forEach((table, millis) -> wider.add(whole(table, millis)));
    }
    waiting = wider;
  }

  private static Notice whole(long table, long uncertainMillis) {
    return new Notice(
        uncertainMillis == 0 ? Kind.WRITE : Kind.UNCERTAIN, table, table, uncertainMillis);
  }
}
