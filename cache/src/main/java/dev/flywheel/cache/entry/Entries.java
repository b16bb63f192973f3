package dev.flywheel.cache.entry;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import dev.flywheel.cache.scope.Tokens;
import dev.flywheel.cache.stats.CacheStats;
import dev.flywheel.cache.stats.RemovalCause;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The item cache and the query cache, under one budget in bytes.
 *
 * <p>Caffeine only bounds the size. Entries die by their tokens as well as by age, which Caffeine
 * cannot see, so a look-up checks both and one sweep clears away both.
 */
public final class Entries {
  /**
   * The heap that an entry takes beside the bytes of its key and body, with compressed references:
   * our key, entry and token, two array headers, Caffeine's node and frequency counters, and a node
   * and a slot in each of two hash maps.
   */
  public static final int OVERHEAD = 304;

  /** A sweep visits this share of the entries, and at least the minimum. */
  private static final int SWEEP_SHARE = 256;

  private static final int SWEEP_MINIMUM = 256;

  private static final int ROOMY_SAMPLE = 32;

  private final Cache<EntryKey, Entry> cache;
  private final Policy<EntryKey, Entry> policy;
  private final long roomyBytes;
  private final Tokens tokens;
  private final CacheStats stats;
  private final LongSupplier clock;

  private volatile boolean nearlyFull;

  // Owned by the maintenance thread.
  private Iterator<Map.Entry<EntryKey, Entry>> sweep = Collections.emptyIterator();

  public Entries(long maxBytes, Tokens tokens, CacheStats stats, LongSupplier clock) {
    this.tokens = tokens;
    this.stats = stats;
    this.clock = clock;
    cache =
        Caffeine.newBuilder()
            .maximumWeight(maxBytes)
            .weigher(Entries::weigh)
            // Waking another thread costs more than Caffeine's housekeeping does.
            .executor(Runnable::run)
            .removalListener(this::removed)
            .build();
    policy = cache.policy();
    roomyBytes = maxBytes / 10 * 9;
  }

  /** The entry, if it is live and younger than the age given. */
  public @Nullable Entry get(EntryKey key, long now, long maxAge) {
    // Telling Caffeine of a use touches several cold objects, which in a large cache costs as much
    // as the rest of a hit. Until evictions are near, a sample of the uses is enough.
    boolean counts = nearlyFull || ThreadLocalRandom.current().nextInt(ROOMY_SAMPLE) == 0;
    Entry entry = counts ? cache.getIfPresent(key) : policy.getIfPresentQuietly(key);
    return entry != null && entry.isLive(now) && entry.isYoungerThan(maxAge, now) ? entry : null;
  }

  /** The live entry, without counting as a use of it. */
  public @Nullable Entry peek(EntryKey key) {
    Entry entry = policy.getIfPresentQuietly(key);
    return entry != null && entry.isLive(clock.getAsLong()) ? entry : null;
  }

  /** Stores the entry unless it is dead, or a newer one is there. The caller holds its token. */
  public void put(EntryKey key, Entry entry) {
    Entry present = peek(key);
    // Losing a race here costs a miss at worst: any live entry is a right answer.
    if (entry.isLive(clock.getAsLong())
        && (present == null || !present.isNewerThan(entry))
        && entry.token().retain()) {
      stats.entries.increment(key.kind());
      stats.bytes.add(key.kind(), weigh(key, entry));
      cache.put(key, entry);
      noteFullness();
    }
  }

  /** Removes an entry that is known to be wrong, although it is live. */
  public void drop(EntryKey key, Entry entry) {
    cache.asMap().remove(key, entry);
  }

  /** Clears some of the dead entries, going on from where the last sweep stopped. */
  public void sweep() {
    noteFullness();
    if (!sweep.hasNext()) {
      sweep = cache.asMap().entrySet().iterator();
    }
    long now = clock.getAsLong();
    long visits = SWEEP_MINIMUM + cache.estimatedSize() / SWEEP_SHARE;
    for (; visits > 0 && sweep.hasNext(); visits--) {
      Map.Entry<EntryKey, Entry> next = sweep.next();
      if (!next.getValue().isLive(now)) {
        cache.asMap().remove(next.getKey(), next.getValue());
      }
    }
  }

  private void noteFullness() {
    boolean now = stats.bytes.total() > roomyBytes;
    if (now != nearlyFull) {
      nearlyFull = now;
    }
  }

  private void removed(
      @Nullable EntryKey key,
      @Nullable Entry entry,
      com.github.benmanes.caffeine.cache.RemovalCause cause) {
    if (key == null || entry == null) {
      return; // Only weak or soft references can be null.
    }
    stats.removals.increment(causeOf(entry, cause));
    stats.entries.add(key.kind(), -1);
    stats.bytes.add(key.kind(), -weigh(key, entry));
    tokens.release(entry.token());
  }

  private RemovalCause causeOf(Entry entry, com.github.benmanes.caffeine.cache.RemovalCause cause) {
    if (!entry.token().isLive()) {
      return RemovalCause.INVALIDATED;
    }
    if (!entry.isLive(clock.getAsLong())) {
      return RemovalCause.EXPIRED;
    }
    return switch (cause) {
      case EXPLICIT -> RemovalCause.AUDIT;
      case REPLACED -> RemovalCause.REPLACED;
      default -> RemovalCause.SIZE;
    };
  }

  private static int weigh(EntryKey key, Entry entry) {
    // An array past a quarter of the collector's 4 MB region can leave as much again unusable.
    int body = entry.body().length;
    return OVERHEAD + key.length() + (body > 1 << 20 ? 2 * body : body);
  }
}
