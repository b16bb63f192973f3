package dev.flywheel.cache.observe;

import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.item.Evidence;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.cache.stats.ShapeStats;
import org.jspecify.annotations.Nullable;

/**
 * One look-up that a hit was made of: a batch has one for each key.
 *
 * @param id of the item, the partition or the exact page
 * @param item the item that was looked up, or null for a page
 * @param scope where the writes that could change it are noted
 * @param halfUnits what the client's own read of it would have cost
 */
public record HitPart(
    CachedTable table,
    ShapeStats stats,
    long id,
    @Nullable EntryKey item,
    Scope scope,
    int halfUnits,
    Evidence evidence) {
  public static HitPart ofItem(
      CachedTable table, ShapeStats stats, EntryKey item, int halfUnits, Evidence evidence) {
    return new HitPart(table, stats, item.id(), item, table.scopeOf(item), halfUnits, evidence);
  }

  public CacheKind kind() {
    return item == null ? CacheKind.QUERY : CacheKind.ITEM;
  }
}
