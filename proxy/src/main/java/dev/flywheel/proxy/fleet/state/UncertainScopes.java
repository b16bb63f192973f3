package dev.flywheel.proxy.fleet.state;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.flywheel.cache.peer.Notice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/** The scopes that members have made uncertain for a time, remembered for snapshots. */
public final class UncertainScopes {
  /**
   * Past this many, a scope's whole table is remembered instead, to keep a snapshot near 100 kB.
   */
  public static final int CAPACITY = 4096;

  private record Entry(long table, long until, long origin) {}

  private final long self;
  private final Map<Long, Entry> byScope = new HashMap<>();

  public UncertainScopes(long self) {
    this.self = self;
  }

  public void note(List<Notice> notices, long origin, long now) {
    for (Notice notice : notices) {
      if (notice.kind() == Notice.Kind.UNCERTAIN) {
        long until = now + MILLISECONDS.toNanos(notice.argument());
        boolean exact = byScope.size() < CAPACITY || byScope.containsKey(notice.scope());
        // A table's entry merges many members' notices, so we must report it ourselves.
        byScope.merge(
            exact ? notice.scope() : notice.table(),
            new Entry(notice.table(), until, exact ? origin : self),
            (a, b) -> a.until() - b.until() > 0 ? a : b);
      }
    }
  }

  /** Notes the scopes in a snapshot as our own, because their origin may no longer be there. */
  void adopt(List<Notice> notices, long now) {
    note(notices, self, now);
  }

  /** The scopes that we must report: all but those whose origin is present to report them. */
  public List<Notice> forSnapshot(LongPredicate isPresent, long now) {
    sweep(now);
    List<Notice> notices = new ArrayList<>();
    byScope.forEach(
        (scope, entry) -> {
          if (!isPresent.test(entry.origin())) {
            long millis = NANOSECONDS.toMillis(entry.until() - now) + 1;
            notices.add(new Notice(Notice.Kind.UNCERTAIN, scope, entry.table(), millis));
          }
        });
    return notices;
  }

  public void sweep(long now) {
    byScope.values().removeIf(entry -> entry.until() - now <= 0);
  }
}
