package dev.flywheel.cache.observe;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.schema.Tables;
import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.cache.stats.HotKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Estimates which items are read most. It keeps the first few look-ups of each maintenance period:
 * all of them when traffic is light, and at no cost to the rest when it is heavy.
 */
public final class HotKeys {
  private static final int SAMPLES = 64;

  /** Thirty seconds of maintenance periods. */
  private static final int PERIODS = 120;

  /** A period's sample, each key of which stands for so many look-ups. */
  private record Period(long startedAt, List<EntryKey> keys, double weight) {}

  private final Tables tables;
  private final LongSupplier clock;
  private final AtomicReferenceArray<@Nullable EntryKey> samples =
      new AtomicReferenceArray<>(SAMPLES);
  private final AtomicInteger taken = new AtomicInteger();

  @GuardedBy("this")
  private final Deque<Period> periods = new ArrayDeque<>();

  @GuardedBy("this")
  private long startedAt;

  @GuardedBy("this")
  private long lookupsBefore;

  public HotKeys(Tables tables, LongSupplier clock) {
    this.tables = tables;
    this.clock = clock;
    startedAt = clock.getAsLong();
  }

  /** Notes a look-up of an item. */
  public void sample(EntryKey key) {
    if (taken.get() < SAMPLES) {
      int slot = taken.getAndIncrement();
      if (slot < SAMPLES) {
        samples.set(slot, key);
      }
    }
  }

  /** Closes the period under way, and starts the next. */
  public synchronized void advance() {
    List<EntryKey> keys = new ArrayList<>();
    for (int slot = 0; slot < SAMPLES; slot++) {
      EntryKey key = samples.getAndSet(slot, null);
      if (key != null) {
        keys.add(key);
      }
    }
    taken.set(0);
    long lookups =
        tables.stats().values().stream()
            .mapToLong(table -> table.hits.get(CacheKind.ITEM) + table.misses.get(CacheKind.ITEM))
            .sum();
    double weight = Math.max(1, (lookups - lookupsBefore) / Math.max(1.0, keys.size()));
    periods.addLast(new Period(startedAt, keys, weight));
    if (periods.size() > PERIODS) {
      periods.removeFirst();
    }
    lookupsBefore = lookups;
    startedAt = clock.getAsLong();
  }

  /** The most read items of one table, or of all, hottest first. */
  public synchronized List<HotKey> hottest(@Nullable String table, int limit) {
    if (periods.isEmpty()) {
      return List.of();
    }
    double seconds = Math.max(1, startedAt - periods.getFirst().startedAt()) / 1e9;
    Map<EntryKey, Double> reads = new HashMap<>();
    for (Period period : periods) {
      period.keys().forEach(key -> reads.merge(key, period.weight(), Double::sum));
    }
    // One item has an entry key for each schema that its table has had.
    Map<HotKey, Double> byItem = new HashMap<>();
    reads.forEach(
        (key, count) -> {
          if (table == null || table.equals(key.table().name())) {
            byItem.merge(new HotKey(key.table().name(), key.primaryKey(), 0), count, Double::sum);
          }
        });
    return byItem.entrySet().stream()
        .map(hot -> new HotKey(hot.getKey().table(), hot.getKey().key(), hot.getValue() / seconds))
        .sorted(Comparator.comparingDouble(HotKey::readsPerSecond).reversed())
        .limit(limit)
        .toList();
  }
}
