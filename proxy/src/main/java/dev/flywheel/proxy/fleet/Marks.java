package dev.flywheel.proxy.fleet;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.flywheel.cache.peer.Notice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/** The scopes that the fleet has unsettled for a time, kept to brief those who did not hear. */
final class Marks {
  /** Past this many a mark is kept as its table's, which keeps a briefing to about 100 kB. */
  static final int CAPACITY = 4096;

  private record Mark(long table, long until, long origin) {}

  private final long self;
  private final Map<Long, Mark> byScope = new HashMap<>();

  Marks(long self) {
    this.self = self;
  }

  void note(List<Notice> notices, long origin, long now) {
    for (Notice notice : notices) {
      if (notice.kind() == Notice.Kind.UNCERTAIN) {
        long until = now + MILLISECONDS.toNanos(notice.argument());
        boolean exact = byScope.size() < CAPACITY || byScope.containsKey(notice.scope());
        // A widened mark stands for many members' marks, so no one of them can answer for it.
        byScope.merge(
            exact ? notice.scope() : notice.table(),
            new Mark(notice.table(), until, exact ? origin : self),
            (a, b) -> a.until() - b.until() > 0 ? a : b);
      }
    }
  }

  /** Notes marks from a briefing. Whoever relayed them may be counting on us to pass them on. */
  void adopt(List<Notice> marks, long now) {
    note(marks, self, now);
  }

  /** The marks that we must pass on: all but those whose origin can speak for itself. */
  List<Notice> toTell(LongPredicate isPresent, long now) {
    sweep(now);
    List<Notice> marks = new ArrayList<>();
    byScope.forEach(
        (scope, mark) -> {
          if (!isPresent.test(mark.origin())) {
            long millis = NANOSECONDS.toMillis(mark.until() - now) + 1;
            marks.add(new Notice(Notice.Kind.UNCERTAIN, scope, mark.table(), millis));
          }
        });
    return marks;
  }

  void sweep(long now) {
    byScope.values().removeIf(mark -> mark.until() - now <= 0);
  }
}
