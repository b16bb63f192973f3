package dev.flywheel.tools.check;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Every write to one item, by which reads of it are judged. One client writes the item, one write
 * at a time, and any client reads it.
 *
 * <p>A write is overwritten once an acknowledged write is known to have landed after it. That is
 * any later one if it was acknowledged itself. If its outcome is unknown it may land late, so only
 * one sent after the window for that counts. A read is stale when every write that could explain it
 * was overwritten before it began.
 */
final class History {
  enum Outcome {
    PENDING,
    ACKNOWLEDGED,
    REFUSED,
    UNKNOWN
  }

  /** How stale a read was, by the kindest explanation. */
  record Verdict(long staleNanos, boolean violation) {
    static final Verdict FRESH = new Verdict(0, false);

    Verdict kinder(@Nullable Verdict other) {
      return other == null
          ? this
          : new Verdict(Math.min(staleNanos, other.staleNanos), violation && other.violation);
    }
  }

  private static final class Attempt {
    final Write write;
    Outcome outcome = Outcome.PENDING;
    long endedAt;

    Attempt(Write write) {
      this.write = write;
    }
  }

  private final int item;
  private final long lateNanos;
  private final List<Attempt> attempts = new ArrayList<>();
  private Write lastAcknowledged;

  /** Version 0 is the item's absence from the new table. */
  History(int item, long lateNanos, long now) {
    this.item = item;
    this.lateNanos = lateNanos;
    lastAcknowledged = begin(Write.State.DELETED, 0, now);
    end(lastAcknowledged, Outcome.ACKNOWLEDGED, now);
  }

  synchronized Write begin(Write.State state, int endpoint, long now) {
    Write write = new Write(item, attempts.size(), state, endpoint, now);
    attempts.add(new Attempt(write));
    return write;
  }

  synchronized void end(Write write, Outcome outcome, long now) {
    Attempt attempt = attempts.get(write.version());
    attempt.outcome = outcome;
    attempt.endedAt = now;
    if (outcome == Outcome.ACKNOWLEDGED) {
      lastAcknowledged = write;
    }
  }

  synchronized Write lastAcknowledged() {
    return lastAcknowledged;
  }

  /**
   * Judges a read, or gives null if no write explains what it saw.
   *
   * @param explains whether the read would look as it did if that write were the last to land
   * @param allowance the nanoseconds for which it may miss a write made through a given endpoint
   */
  synchronized @Nullable Verdict judge(
      Predicate<Write> explains, long began, long ended, IntToLongFunction allowance) {
    Verdict kindest = null;
    for (int version = attempts.size() - 1; version >= 0; version--) {
      Attempt attempt = attempts.get(version);
      if (attempt.outcome != Outcome.REFUSED
          && attempt.write.sentAt() <= ended
          && explains.test(attempt.write)) {
        kindest = staleness(attempt, began, allowance).kinder(kindest);
        if (kindest.equals(Verdict.FRESH)) {
          break;
        }
      }
    }
    return kindest;
  }

  private Verdict staleness(Attempt seen, long began, IntToLongFunction allowance) {
    long landedBy = seen.endedAt + (seen.outcome == Outcome.UNKNOWN ? lateNanos : 0);
    long stale = 0;
    for (Attempt later : attempts.subList(seen.write.version() + 1, attempts.size())) {
      if (later.outcome == Outcome.ACKNOWLEDGED && later.write.sentAt() >= landedBy) {
        long missedFor = began - later.endedAt;
        stale = Math.max(stale, missedFor);
        if (missedFor > allowance.applyAsLong(later.write.endpoint())) {
          return new Verdict(stale, true);
        }
      }
    }
    return new Verdict(stale, false);
  }
}
