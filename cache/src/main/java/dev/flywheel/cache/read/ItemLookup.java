package dev.flywheel.cache.read;

import dev.flywheel.cache.coherence.Staleness;
import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.item.Evidence;
import dev.flywheel.cache.observe.HitPart;
import dev.flywheel.cache.range.Walk;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.stats.Shape;
import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.capacity.CapacityUnits;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.value.Item;
import org.jspecify.annotations.Nullable;

/**
 * An item that the cache holds, or knows to be absent: as an entry, or within a complete range.
 *
 * @param entry null if it was found in a range
 */
record ItemLookup(
    @Nullable ItemBytes item, int halfUnits, Evidence evidence, @Nullable Entry entry) {
  /** Looks an item up. It counts nothing. */
  static @Nullable ItemLookup find(
      ReadServices cache, CachedTable table, EntryKey key, Item primaryKey, long now, long maxAge) {
    Entry entry = cache.entries().get(key, now, maxAge);
    if (entry != null) {
      return new ItemLookup(entry.item(), entry.halfUnits(), entry.evidence(), entry);
    }
    // The range may have a longer lifetime than the table's items.
    long itemTtl = table.settings().itemTtl().toNanos();
    Walk walk = table.base().ranges().walkTo(primaryKey, now, Math.min(maxAge, itemTtl));
    if (walk == null || !walk.holes().isEmpty()) {
      return null;
    }
    walk.expireAfter(itemTtl);
    ItemBytes item = walk.rows().isEmpty() ? null : walk.rows().get(0);
    int halfUnits = CapacityUnits.readHalves(item == null ? 0 : item.size());
    return new ItemLookup(item, halfUnits, walk.evidence(), null);
  }

  HitPart part(CachedTable table, Shape shape, EntryKey key) {
    return HitPart.ofItem(table, table.stats().of(shape), key, halfUnits, evidence);
  }

  /** An item, or its absence, that may stand in for the backend's failure. */
  record Stale(@Nullable ItemBytes item) {}

  static @Nullable Stale findStale(
      ReadServices cache, CachedTable table, EntryKey key, Staleness staleness) {
    Entry entry = cache.entries().stale(key, staleness);
    if (entry != null) {
      return new Stale(entry.item());
    }
    Walk walk =
        table
            .base()
            .ranges()
            .walkStaleTo(key.primaryKey(), staleness.forLifetime(table.itemTerm().ttlNanos()));
    return walk == null ? null : new Stale(walk.rows().isEmpty() ? null : walk.rows().get(0));
  }

  /** A client found the cached item too old. It must not be served to anyone after a newer one. */
  static void discardOlder(ReadServices cache, CachedTable table, EntryKey key, Item primaryKey) {
    for (int places = 0; places < 2; places++) {
      ItemLookup older = find(cache, table, key, primaryKey, cache.now(), CacheControl.ANY_AGE);
      if (older != null) {
        older.evidence().discard();
      }
    }
  }
}
