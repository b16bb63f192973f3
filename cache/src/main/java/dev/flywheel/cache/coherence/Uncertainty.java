package dev.flywheel.cache.coherence;

import java.util.concurrent.ConcurrentHashMap;

/** Which scopes are uncertain: marked until a time, or held until further notice. */
final class Uncertainty {
  private final ConcurrentHashMap<Long, Long> until = new ConcurrentHashMap<>();
  private final ConcurrentHashMap<Long, Integer> holds = new ConcurrentHashMap<>();
  private final int maxMarks;

  Uncertainty(int maxMarks) {
    this.maxMarks = maxMarks;
  }

  /** Marks the scope or, past the cap on marks, its table. */
  void mark(long scope, long table, long endsAt) {
    long marked = until.size() < maxMarks || until.containsKey(scope) ? scope : table;
    until.merge(marked, endsAt, (a, b) -> a - b > 0 ? a : b);
  }

  void hold(long scope) {
    holds.merge(scope, 1, Integer::sum);
  }

  void release(long scope) {
    holds.computeIfPresent(scope, (id, count) -> count == 1 ? null : count - 1);
  }

  /** Whether this very scope was uncertain at the time given or since. */
  boolean includes(long scope, long time) {
    if (until.isEmpty() && holds.isEmpty()) {
      return false;
    }
    Long end = until.get(scope);
    return (end != null && end - time > 0) || holds.containsKey(scope);
  }

  /** The same for a generation's scope, or any around it. */
  boolean covers(Generation generation, long time) {
    for (Generation around = generation; around != null; around = around.parent) {
      if (includes(around.scope, time)) {
        return true;
      }
    }
    return false;
  }

  /** Forgets the marks that have run out. */
  void sweep(long now) {
    until.values().removeIf(end -> end - now <= 0);
  }

  int size() {
    return until.size() + holds.size();
  }
}
