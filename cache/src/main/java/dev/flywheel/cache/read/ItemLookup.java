package dev.flywheel.cache.read;

import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.fill.Absences;
import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.item.Evidence;
import dev.flywheel.cache.observe.HitPart;
import dev.flywheel.cache.range.Walk;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.stats.Shape;
import dev.flywheel.protocol.capacity.CapacityUnits;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.value.Item;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An item that the cache holds, or knows to be absent: as an entry, or within a complete range.
 *
 * @param entry null if it was found in a range
 */
public record ItemLookup(
    @Nullable ItemBytes item, int halfUnits, Evidence evidence, @Nullable Entry entry) {
  /** Looks up what a reader may have as a hit. It counts nothing. */
  static @Nullable ItemLookup find(
      ReadServices cache, CachedTable table, EntryKey key, Item primaryKey, long now, long maxAge) {
    Entry entry = cache.entries().get(key, now, maxAge);
    return entry != null
        ? of(entry)
        : inRange(cache.absences(), table, primaryKey, lifetime -> lifetime.suits(now, maxAge));
  }

  /** The same for a reader who takes these lifetimes in place of the backend's failure. */
  static @Nullable ItemLookup findStale(
      ReadServices cache, CachedTable table, EntryKey key, Predicate<Lifetime> accepted) {
    Entry entry = cache.entries().kept(key);
    return entry != null && accepted.test(entry.lifetime())
        ? of(entry)
        : inRange(cache.absences(), table, key.primaryKey(), accepted);
  }

  /** Looks in the table's ranges, which may have a longer lifetime than its items. */
  public static @Nullable ItemLookup inRange(
      Absences absences, CachedTable table, Item primaryKey, Predicate<Lifetime> suits) {
    Walk walk = table.base().ranges().walkTo(primaryKey);
    if (walk == null) {
      return null;
    }
    ItemBytes item = walk.rows().isEmpty() ? null : walk.rows().get(0);
    Lifetime ofRange = walk.evidence().lifetime();
    Lifetime ofItem = ofRange.and(table.longestLifetime(ofRange.bornAt()));
    walk.shorten(item == null ? absences.ofOneRead(table, ofItem) : ofItem);
    int halfUnits = CapacityUnits.readHalves(item == null ? 0 : item.size());
    return suits.test(walk.evidence().lifetime())
        ? new ItemLookup(item, halfUnits, walk.evidence(), null)
        : null;
  }

  HitPart part(CachedTable table, Shape shape, EntryKey key) {
    return HitPart.ofItem(table, table.stats().of(shape), key, halfUnits, evidence);
  }

  private static ItemLookup of(Entry entry) {
    return new ItemLookup(entry.item(), entry.halfUnits(), entry.evidence(), entry);
  }
}
