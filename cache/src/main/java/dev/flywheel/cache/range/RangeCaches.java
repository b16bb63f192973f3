package dev.flywheel.cache.range;

import dev.flywheel.cache.budget.HeapBudget;
import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.protocol.paging.PageSource;
import dev.flywheel.protocol.table.TableSchema;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;

/** Makes the range caches of all tables, and holds what they share. */
public final class RangeCaches {
  final HeapBudget heap;
  final Coherence coherence;
  final LongSupplier clock;
  volatile boolean remembersQueries;
  private final long maxRecentBytes;
  private final AtomicLong recentBytes = new AtomicLong();

  /** Recent changes take at most a quarter of the cache's size, or 1 MB if that is more. */
  public RangeCaches(HeapBudget heap, Coherence coherence, long cacheBytes, LongSupplier clock) {
    this.heap = heap;
    this.coherence = coherence;
    this.clock = clock;
    maxRecentBytes = Math.max(cacheBytes / 4, 1 << 20);
  }

  /**
   * The range cache of a table, or of one of its indexes.
   *
   * @param scope the index's if it is global, and otherwise the table's
   * @param longest the lifetime that the settings allow from a given time
   */
  public RangeCache create(
      TableSchema table,
      Scope tableScope,
      PageSource source,
      Scope scope,
      LongFunction<Lifetime> longest) {
    return new RangeCache(this, RowKeys.of(table, tableScope, source, scope), longest);
  }

  public void rememberQueries() {
    remembersQueries = true;
  }

  /** The heap that recent changes take. */
  public long heapBytes() {
    return recentBytes.get();
  }

  boolean hasRoomForRows() {
    return recentBytes.get() < maxRecentBytes / 2;
  }

  boolean hasRoomForChanges() {
    return recentBytes.get() < maxRecentBytes;
  }

  void recentChangesGrew(int bytes) {
    recentBytes.addAndGet(bytes);
  }
}
