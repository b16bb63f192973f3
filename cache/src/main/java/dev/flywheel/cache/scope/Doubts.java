package dev.flywheel.cache.scope;

import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** Which scopes are unsettled: marked until a time, or held until further notice. */
public final class Doubts {
  private final ConcurrentHashMap<Long, Long> until = new ConcurrentHashMap<>();
  private final ConcurrentHashMap<Long, Integer> holds = new ConcurrentHashMap<>();
  private final LongSupplier clock;
  private final int maxMarks;

  public Doubts(LongSupplier clock, int maxMarks) {
    this.clock = clock;
    this.maxMarks = maxMarks;
  }

  /** Marks the scope or, past the cap on marks, its table. */
  void mark(long scope, long table, long nanos) {
    long marked = until.size() < maxMarks || until.containsKey(scope) ? scope : table;
    until.merge(marked, clock.getAsLong() + nanos, (a, b) -> a - b > 0 ? a : b);
  }

  void hold(long scope) {
    holds.merge(scope, 1, Integer::sum);
  }

  void release(long scope) {
    holds.computeIfPresent(scope, (id, count) -> count == 1 ? null : count - 1);
  }

  /** Whether the token's scope, or any around it, was unsettled at the time given or since. */
  public boolean covers(Token token, long nanos) {
    if (until.isEmpty() && holds.isEmpty()) {
      return false;
    }
    for (Token around = token; around != null; around = around.parent) {
      Long end = until.get(around.scope);
      if ((end != null && end - nanos > 0) || holds.containsKey(around.scope)) {
        return true;
      }
    }
    return false;
  }

  /** Forgets the marks that have run out. */
  public void sweep() {
    long now = clock.getAsLong();
    until.values().removeIf(end -> end - now <= 0);
  }

  public int size() {
    return until.size() + holds.size();
  }
}
