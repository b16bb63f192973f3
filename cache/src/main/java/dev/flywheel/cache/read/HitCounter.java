package dev.flywheel.cache.read;

import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.observe.HitPart;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.cache.stats.ShapeStats;

/** Counts the look-ups that hit. */
final class HitCounter {
  private HitCounter() {}

  /**
   * Counts one. Returns whether it should be refreshed ahead of its expiry, which is then counted
   * too.
   */
  static boolean count(HitPart part, long now, ReadServices cache) {
    part.stats().hit(1, part.halfUnits());
    cache.sizing().lookedUp(part.table(), part.kind(), part.id());
    part.evidence().used(now, part.halfUnits());
    if (part.item() != null) {
      cache.hotKeys().sample(part.item());
    }
    boolean refresh =
        part.evidence().lifetime().isRefreshDue(now) && part.evidence().wantsRefresh();
    if (refresh) {
      cache.stats().refreshes.increment();
    }
    return refresh;
  }

  /** Counts some entries of one table and kind, of which none is due for a refresh. */
  static void count(
      CachedTable table, ShapeStats stats, Entry[] entries, int from, int to, ReadServices cache) {
    CacheKind kind = entries[from].kind();
    int halfUnits = 0;
    for (int i = from; i < to; i++) {
      halfUnits += entries[i].halfUnits();
      entries[i].used();
      cache.sizing().lookedUp(table, kind, entries[i].id());
      if (kind == CacheKind.ITEM) {
        cache.hotKeys().sample(entries[i].key());
      }
    }
    stats.hit(to - from, halfUnits);
  }
}
