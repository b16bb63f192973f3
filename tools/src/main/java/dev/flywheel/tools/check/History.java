package dev.flywheel.tools.check;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The recent writes to one item, by which reads of it are judged. One client writes the item, one
 * write at a time, and any client reads it.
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

  /**
   * When a read ran.
   *
   * @param allowance the nanoseconds for which it may miss a write made through a given endpoint
   */
  record Span(long began, long ended, IntToLongFunction allowance) {}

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

  private static final int WRITES_BETWEEN_TRIMS = 64;

  private final int item;
  private final long lateNanos;
  private final long keptNanos;
  private final List<Attempt> attempts = new ArrayList<>();
  private final List<Attempt> uncertain = new ArrayList<>();
  private int firstVersion;
  private Write lastAcknowledged;

  /**
   * Version 0 is the item's absence from the new table.
   *
   * @param keptNanos how long a write is remembered after it was overwritten
   */
  History(int item, long lateNanos, long keptNanos, long now) {
    this.item = item;
    this.lateNanos = lateNanos;
    this.keptNanos = keptNanos;
    lastAcknowledged = begin(Write.State.DELETED, 0, now);
    end(lastAcknowledged, Outcome.ACKNOWLEDGED, now);
  }

  synchronized Write begin(Write.State state, int endpoint, long now) {
    Write write = new Write(item, firstVersion + attempts.size(), state, endpoint, now);
    attempts.add(new Attempt(write));
    return write;
  }

  synchronized void end(Write write, Outcome outcome, long now) {
    Attempt attempt = attempts.get(write.version() - firstVersion);
    attempt.outcome = outcome;
    attempt.endedAt = now;
    if (outcome == Outcome.ACKNOWLEDGED) {
      lastAcknowledged = write;
    } else if (outcome == Outcome.UNKNOWN) {
      uncertain.add(attempt);
    }
    if (write.version() % WRITES_BETWEEN_TRIMS == 0) {
      forgetOverwrittenBefore(now - keptNanos);
    }
  }

  synchronized Write lastAcknowledged() {
    return lastAcknowledged;
  }

  /** Whether a version was overwritten so long ago that no read may show it. */
  synchronized boolean isForgotten(int version) {
    return version < firstVersion;
  }

  synchronized @Nullable Write find(int version) {
    int index = version - firstVersion;
    return index >= 0 && index < attempts.size() ? attempts.get(index).write : null;
  }

  /**
   * Judges a read, or gives null if no write explains what it saw.
   *
   * @param explains whether the read would look as it did if that write were the last to land
   */
  synchronized @Nullable Verdict judge(Predicate<Write> explains, Span read) {
    return kindest(explains, read, true);
  }

  /** Whether some write that the read may show passes a test. */
  synchronized boolean allows(Predicate<Write> test, Span read) {
    Verdict verdict = kindest(test, read, false);
    return verdict != null && !verdict.violation();
  }

  /** Every write that the read may show, and perhaps some of unknown outcome that it may not. */
  synchronized List<Write> candidates(Span read) {
    List<Write> tried = new ArrayList<>();
    var unused = kindest(write -> !tried.add(write), read, false);
    return tried;
  }

  /**
   * Whether an acknowledged write that changed some part of the item is still within its allowance.
   */
  synchronized boolean mayMissChangeOf(Function<Write.State, ?> part, Span read) {
    for (int i = attempts.size() - 1; i > 0; i--) {
      Attempt attempt = attempts.get(i);
      long missedFor = read.began() - attempt.endedAt;
      if (attempt.outcome == Outcome.ACKNOWLEDGED
          && missedFor > 0
          && missedFor <= read.allowance().applyAsLong(attempt.write.endpoint())
          && !part.apply(attempt.write.state())
              .equals(part.apply(attempts.get(i - 1).write.state()))) {
        return true;
      }
    }
    return false;
  }

  private @Nullable Verdict kindest(Predicate<Write> explains, Span read, boolean evenIfTooStale) {
    Verdict kindest = null;
    Verdict soFar = Verdict.FRESH;
    for (int i = attempts.size() - 1; i >= 0 && (evenIfTooStale || !soFar.violation()); i--) {
      Attempt attempt = attempts.get(i);
      boolean certain = attempt.outcome == Outcome.ACKNOWLEDGED;
      if ((certain || attempt.outcome == Outcome.PENDING) && fits(attempt, explains, read)) {
        kindest = soFar;
        break;
      }
      soFar = certain ? alsoMissing(soFar, attempt, read) : soFar;
    }
    for (int i = 0; i < uncertain.size() && !Verdict.FRESH.equals(kindest); i++) {
      if (fits(uncertain.get(i), explains, read)) {
        kindest = stalenessOfUncertain(uncertain.get(i), read).kinder(kindest);
      }
    }
    return kindest;
  }

  private static boolean fits(Attempt attempt, Predicate<Write> explains, Span read) {
    return attempt.write.sentAt() <= read.ended() && explains.test(attempt.write);
  }

  private Verdict stalenessOfUncertain(Attempt seen, Span read) {
    Verdict verdict = Verdict.FRESH;
    for (int i = seen.write.version() - firstVersion + 1; i < attempts.size(); i++) {
      if (overwrites(attempts.get(i), seen)) {
        verdict = alsoMissing(verdict, attempts.get(i), read);
        if (verdict.violation()) {
          break;
        }
      }
    }
    return verdict;
  }

  private boolean overwrites(Attempt later, Attempt earlier) {
    long landedBy = earlier.endedAt + (earlier.outcome == Outcome.UNKNOWN ? lateNanos : 0);
    return later.outcome == Outcome.ACKNOWLEDGED && later.write.sentAt() >= landedBy;
  }

  private static Verdict alsoMissing(Verdict soFar, Attempt acknowledged, Span read) {
    long missedFor = read.began() - acknowledged.endedAt;
    if (missedFor <= 0) {
      return soFar;
    }
    boolean tooLong = missedFor > read.allowance().applyAsLong(acknowledged.write.endpoint());
    return new Verdict(Math.max(soFar.staleNanos(), missedFor), soFar.violation() || tooLong);
  }

  private void forgetOverwrittenBefore(long time) {
    int forgotten = 0;
    for (int i = 0; i < attempts.size() && attempts.get(i).endedAt < time; i++) {
      while (forgotten < i && overwrites(attempts.get(i), attempts.get(forgotten))) {
        forgotten++;
      }
    }
    attempts.subList(0, forgotten).clear();
    firstVersion += forgotten;
    uncertain.removeIf(attempt -> attempt.write.version() < firstVersion);
  }
}
