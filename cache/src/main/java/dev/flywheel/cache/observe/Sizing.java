package dev.flywheel.cache.observe;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.schema.Tables;
import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.cache.stats.CacheStats;
import dev.flywheel.cache.stats.Forecast;
import dev.flywheel.cache.stats.TableStats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * Forecasts the hit rates of other sizes and lifetimes. A fixed share of the keys, chosen by their
 * hashes, is played through {@link Miniature}s that are smaller by that share.
 *
 * <p>Only their misses are used, and only as differences from the miniature of today's settings.
 * Hits would depend on whether the few hottest keys happen to be in the sample, and a difference
 * cancels what the miniatures leave out, such as the misses that writes cause.
 */
public final class Sizing {
  private static final double[] SIZES = {0.25, 0.5, 2, 4};
  private static final double[] LIFETIMES = {1 / 16.0, 0.25, 4, 16};
  private static final double HALF_LIFE_NANOS = TimeUnit.MINUTES.toNanos(10);
  private static final int SAMPLE_BITS = 24;

  /** In one maintenance period. Those past it are counted, and taken to be like the rest. */
  private static final int MAX_EVENTS = 8192;

  /** A key's further look-ups in the same period would hit in any cache. */
  private static final int MAX_REPEATS = 4;

  private static final int REPEAT_SLOTS = 256;

  /** A look-up, or a write that stored its item. */
  private record Event(long id, CacheKind kind, long ttlNanos, boolean isLookUp) {}

  private final Tables tables;
  private final CacheStats stats;
  private final LongSupplier clock;
  private final double share;
  private final long sampledBelow;
  private final Queue<Event> events = new ConcurrentLinkedQueue<>();
  private final AtomicInteger offered = new AtomicInteger();

  // Racy: a lost update lets one more repeat through.
  private final long[] repeatedIds = new long[REPEAT_SLOTS];
  private final int[] repeats = new int[REPEAT_SLOTS];

  // What these two hold is guarded by this.
  private final Miniature today;

  private final List<Miniature> all = new ArrayList<>();

  @GuardedBy("this")
  private long advancedAt;

  @GuardedBy("this")
  private long hitsBefore;

  @GuardedBy("this")
  private long missesBefore;

  @GuardedBy("this")
  private double hits;

  @GuardedBy("this")
  private double lookUps;

  @GuardedBy("this")
  private double sampledLookUps;

  public Sizing(Tables tables, CacheStats stats, long cacheBytes, LongSupplier clock) {
    this.tables = tables;
    this.stats = stats;
    this.clock = clock;
    double sampleBytes = Math.max(512 << 10, Math.min(2 << 20, cacheBytes / 32));
    share = Math.min(1 / 8.0, sampleBytes / Math.max(1, cacheBytes));
    sampledBelow = (long) (share * (1 << SAMPLE_BITS));
    // Bookkeeping takes about a tenth of the real cache.
    long bytes = (long) (0.9 * share * cacheBytes);
    today = new Miniature(1, 1, bytes);
    all.add(today);
    Arrays.stream(SIZES).forEach(factor -> all.add(new Miniature(factor, 1, bytes)));
    Arrays.stream(LIFETIMES).forEach(factor -> all.add(new Miniature(1, factor, bytes)));
    advancedAt = clock.getAsLong();
  }

  /** Notes a look-up of an item, a partition or an exact page, whether it hit or not. */
  public void lookedUp(CachedTable table, CacheKind kind, long id) {
    if (isSampled(id) && !isRepeat(id)) {
      TableSettings settings = table.settings();
      Duration ttl = kind == CacheKind.ITEM ? settings.itemTtl() : settings.queryTtl();
      offer(new Event(id, kind, ttl.toNanos(), true));
    }
  }

  /** Notes an item that a write has stored. */
  public void written(long item) {
    if (isSampled(item)) {
      offer(new Event(item, CacheKind.ITEM, 0, false));
    }
  }

  /** Plays what has been noted since the last call. */
  public synchronized void advance() {
    long now = clock.getAsLong();
    double kept = Math.pow(0.5, (now - advancedAt) / HALF_LIFE_NANOS);
    advancedAt = now;
    all.forEach(miniature -> miniature.misses *= kept);
    countRealLookUps(kept);
    sampledLookUps *= kept;

    Arrays.fill(repeats, 0);
    int count = offered.getAndSet(0);
    double standsFor = Math.max(1, (double) count / MAX_EVENTS);
    int itemWeight = typicalWeight(CacheKind.ITEM);
    int rangeWeight = typicalWeight(CacheKind.QUERY);
    for (int i = 0; i < MAX_EVENTS; i++) {
      Event event = events.poll();
      if (event == null) {
        break;
      }
      int weight = event.kind == CacheKind.ITEM ? itemWeight : rangeWeight;
      sampledLookUps += event.isLookUp ? 1 : 0;
      for (Miniature miniature : all) {
        if (!event.isLookUp) {
          miniature.store(event.id, weight, now);
        } else if (!miniature.lookUp(event.id, weight, event.ttlNanos, now)) {
          miniature.misses += standsFor;
        }
      }
    }
  }

  /** It has no points until there has been a look-up. */
  public synchronized Forecast forecast() {
    return new Forecast(
        points(one -> one.lifetimeFactor == 1, one -> one.sizeFactor),
        points(one -> one.sizeFactor == 1, one -> one.lifetimeFactor),
        Math.round(sampledLookUps));
  }

  public synchronized long heapBytes() {
    return all.stream().mapToLong(Miniature::heapBytes).sum();
  }

  @GuardedBy("this")
  private List<Forecast.Point> points(
      Predicate<Miniature> which, ToDoubleFunction<Miniature> factor) {
    List<Forecast.Point> points = new ArrayList<>();
    for (Miniature one : all) {
      if (lookUps >= 1 && which.test(one)) {
        double rate = (hits - (one.misses - today.misses) / share) / lookUps;
        points.add(new Forecast.Point(factor.applyAsDouble(one), Math.max(0, Math.min(1, rate))));
      }
    }
    points.sort(Comparator.comparingDouble(Forecast.Point::factor));
    return points;
  }

  @GuardedBy("this")
  private void countRealLookUps(double kept) {
    Collection<TableStats> inUse = tables.stats().values();
    long allHits = inUse.stream().mapToLong(table -> table.hits.total()).sum();
    long allMisses = inUse.stream().mapToLong(table -> table.misses.total()).sum();
    // The totals fall when a table leaves.
    long newHits = Math.max(0, allHits - hitsBefore);
    hits = hits * kept + (double) newHits;
    lookUps = lookUps * kept + (double) (newHits + Math.max(0, allMisses - missesBefore));
    hitsBefore = allHits;
    missesBefore = allMisses;
  }

  private int typicalWeight(CacheKind kind) {
    long count = stats.entries.get(kind);
    return count <= 0 ? 1024 : (int) Math.max(1, stats.bytes.get(kind) / count);
  }

  private boolean isSampled(long id) {
    return id >>> (Long.SIZE - SAMPLE_BITS) < sampledBelow;
  }

  private boolean isRepeat(long id) {
    int slot = (int) id & (REPEAT_SLOTS - 1);
    if (repeatedIds[slot] != id) {
      repeatedIds[slot] = id;
      repeats[slot] = 0;
    }
    if (repeats[slot] >= MAX_REPEATS) {
      return true;
    }
    repeats[slot]++;
    return false;
  }

  private void offer(Event event) {
    if (offered.incrementAndGet() <= MAX_EVENTS) {
      events.add(event);
    }
  }
}
