package dev.flywheel.cache.read;

import dev.flywheel.cache.entry.Entry;
import dev.flywheel.cache.scope.Token;
import dev.flywheel.cache.scope.Tokens;
import dev.flywheel.cache.stats.TableStats;
import dev.flywheel.cache.write.WritesUnderWay;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Entries that differed from the backend. A write that raced with the comparison explains that: it
 * had committed, and its kill was yet to come. So an entry counts as stale only if its token still
 * lives when all such writes have ended, and when a stream or a peer has had time to speak.
 */
public final class Suspects {
  private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int MAX_SUSPECTS = 100_000;

  private record Suspect(TableStats stats, Token token, long age, long since) {}

  private final Tokens tokens;
  private final WritesUnderWay writes;
  private final LongSupplier clock;
  private final Queue<Suspect> waiting = new LinkedBlockingQueue<>(MAX_SUSPECTS);

  public Suspects(Tokens tokens, WritesUnderWay writes, LongSupplier clock) {
    this.tokens = tokens;
    this.writes = writes;
    this.clock = clock;
  }

  void add(TableStats stats, Entry entry, long age) {
    Token token = entry.token();
    if (token.retain() && !waiting.offer(new Suspect(stats, token, age, clock.getAsLong()))) {
      tokens.release(token);
    }
  }

  /** Counts the suspects that no write has explained. */
  public void judge() {
    if (waiting.isEmpty()) {
      return;
    }
    long now = clock.getAsLong();
    long oldestWrite = writes.oldestStart(now);
    for (Suspect next; (next = waiting.peek()) != null; waiting.remove()) {
      if (now - next.since() < GRACE_NANOS || oldestWrite - next.since() <= 0) {
        return;
      }
      if (next.token().isLive()) {
        next.stats().stale.increment();
        next.stats().staleAgeMillis.add(TimeUnit.NANOSECONDS.toMillis(next.age()));
      }
      tokens.release(next.token());
    }
  }
}
