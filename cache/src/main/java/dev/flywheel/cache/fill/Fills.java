package dev.flywheel.cache.fill;

import dev.flywheel.cache.budget.Payer;
import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.coherence.Generations;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.forward.Threads;
import dev.flywheel.cache.item.Entries;
import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.stats.CacheStats;
import dev.flywheel.protocol.Reply;
import java.time.Duration;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The fills of entries that are under way. */
public final class Fills {
  /** A reader's part in a fill. If it leads, it must send the fill and {@link #finish} it. */
  public record Claim(Fill fill, boolean leads) {}

  /** How long what a fill reads may be served. */
  @FunctionalInterface
  public interface Lifetimes {
    Lifetime of(Generation generation, long startedAt);
  }

  private final Entries entries;
  private final Generations generations;
  private final CacheStats stats;
  private final long deadlineNanos;
  private final LongSupplier clock;
  private final ConcurrentHashMap<EntryKey, Fill> latest =
      new ConcurrentHashMap<>(Threads.SPREAD_CAPACITY);

  public Fills(
      Entries entries,
      Generations generations,
      CacheStats stats,
      Duration deadline,
      LongSupplier clock) {
    this.entries = entries;
    this.generations = generations;
    this.stats = stats;
    this.deadlineNanos = deadline.toNanos();
    this.clock = clock;
  }

  /** The age past which a fill is not worth waiting for, to a reader who accepts this age. */
  public long joinableAge(long maxAge) {
    return Math.min(maxAge, deadlineNanos);
  }

  /** Whether a fill is under way that this reader could wait for. */
  public boolean isUnderWay(EntryKey key, long maxAge) {
    Fill fill = latest.get(key);
    return fill != null && fill.mayBeJoined(clock.getAsLong(), joinableAge(maxAge));
  }

  /** Joins the fill that suits this reader, or starts one. */
  public Claim claim(EntryKey key, Scope scope, Lifetimes lifetimes, long maxAge) {
    long now = clock.getAsLong();
    Fill[] started = new Fill[1];
    Fill fill =
        latest.compute(
            key,
            (same, other) -> {
              if (other != null && other.mayBeJoined(now, joinableAge(maxAge))) {
                return other;
              }
              Generation generation = generations.take(scope);
              started[0] = new Fill(key, generation, lifetimes.of(generation, now));
              return started[0];
            });
    boolean leads = fill.equals(started[0]);
    if (leads) {
      // The last fill may have ended between the reader's miss and now.
      Entry arrived = entries.peek(key);
      if (arrived != null
          && arrived.lifetime().suits(now, maxAge)
          && !arrived.lifetime().isRefreshDue(now)) {
        close(fill, new Fill.Outcome(arrived, arrived.reply()));
        leads = false;
      }
    }
    if (!leads) {
      stats.sharedFills.increment();
    }
    return new Claim(fill, leads);
  }

  /** Stores what was read unless a write has overtaken it, and hands it to the fill's readers. */
  public void finish(Fill fill, Reply reply, Entry.@Nullable Content content, Payer payer) {
    Entry entry =
        content == null
            ? null
            : entries.put(
                fill.key, content, fill.generation, fill.lifetime, payer.pay(content.halfUnits()));
    close(fill, new Fill.Outcome(entry, reply));
  }

  private void close(Fill fill, Fill.Outcome outcome) {
    latest.remove(fill.key, fill);
    generations.release(fill.generation);
    fill.outcome().complete(outcome);
  }
}
