package dev.flywheel.cache.stats;

import dev.flywheel.cache.settings.CacheKind;
import java.util.concurrent.atomic.LongAdder;

/**
 * One table's counts. A batch counts once for each key. In shadow mode they tell what would have
 * happened.
 */
public final class TableStats {
  public final Counts<CacheKind> hits = new Counts<>(CacheKind.class);
  public final Counts<CacheKind> misses = new Counts<>(CacheKind.class);
  public final LongAdder writes = new LongAdder();

  /** Hits that were compared with the backend, and those of them that were stale. */
  public final LongAdder audited = new LongAdder();

  public final LongAdder stale = new LongAdder();

  /** The stale entries' ages added up. An entry's age is the most that it can have been stale. */
  public final LongAdder staleAgeMillis = new LongAdder();

  // In half units, the least that a read costs.
  private final LongAdder served = new LongAdder();
  private final LongAdder spent = new LongAdder();

  public void hit(CacheKind kind, int halfUnits) {
    hits.increment(kind);
    served(halfUnits);
  }

  /** Counts an answer from the cache or a fill, by what the client's own read would have cost. */
  public void served(int halfUnits) {
    served.add(halfUnits);
  }

  /** Counts a fill, a refresh or an audit. */
  public void spent(int halfUnits) {
    spent.add(halfUnits);
  }

  /** The read units that cacheable reads would have cost without the cache. */
  public double readUnitsServed() {
    return served.sum() / 2.0;
  }

  /** The read units that the cache's own reads cost. */
  public double readUnitsSpent() {
    return spent.sum() / 2.0;
  }

  /** Negative when the table costs more than it saves. */
  public double readUnitsSaved() {
    return readUnitsServed() - readUnitsSpent();
  }

  /** Grows whenever the table is used. */
  public long uses() {
    return hits.total() + misses.total() + writes.sum();
  }
}
