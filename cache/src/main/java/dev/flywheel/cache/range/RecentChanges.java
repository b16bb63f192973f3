package dev.flywheel.cache.range;

import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.item.EntryKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The changes that a fill may lack: those made while it was under way and, for a lagging index, in
 * the ten seconds before. Guarded by its shard's lock.
 */
final class RecentChanges {
  /** Stands for {@link Place#ANYWHERE}. */
  private static final long ANY_PARTITION = 0;

  /**
   * A change, with its number in the order of all changes.
   *
   * @param generation of the table or index. If that has ended, the item may have changed again.
   */
  private record Noted(RowChange change, long number, Generation generation, int weight) {
    RowChange current() {
      return generation.isCurrent() ? change : change.downTo(Certainty.UNKNOWN);
    }

    boolean mayBeMissingFrom(RangeFill fill) {
      return number > fill.changesBefore || change.visibleAt() - fill.startedAt > 0;
    }
  }

  /** Oldest first. */
  private final Map<Long, Noted> byItem = new LinkedHashMap<>();

  private final Map<Long, Set<Long>> byPartition = new HashMap<>();
  private final RangeCaches shared;
  private long count;

  RecentChanges(RangeCaches shared) {
    this.shared = shared;
  }

  /** How many changes have been added so far. */
  long count() {
    return count;
  }

  @Nullable RowChange find(long item) {
    Noted noted = byItem.get(item);
    return noted == null ? null : noted.current();
  }

  /**
   * Remembers a change, in place of any earlier one to the item. When room is short it keeps only
   * where the item may be.
   *
   * @return false if there was no room even for that
   */
  boolean add(RowChange change, Generation generation) {
    Noted earlier = remove(change.item().id());
    RowChange kept = shared.hasRoomForRows() ? change : change.downTo(Certainty.UNKNOWN);
    if ((earlier == null && !shared.hasRoomForChanges())
        || (earlier != null && !earlier.change.item().equals(change.item()))) {
      return false;
    }
    Noted noted = new Noted(kept, ++count, generation, kept.weight());
    byItem.put(kept.item().id(), noted);
    shared.recentChangesGrew(noted.weight);
    for (Place place : kept.places()) {
      byPartition.computeIfAbsent(idOf(place), id -> new HashSet<>()).add(kept.item().id());
    }
    return true;
  }

  /** The changes to a page's rows, and to items that may have come to its partition. */
  Map<EntryKey, RowChange> missingFrom(RangeFill fill, FilledPage page) {
    Map<EntryKey, RowChange> overlay = new LinkedHashMap<>();
    if (byItem.isEmpty()) {
      return overlay;
    }
    Stream.of(
            page.rows().stream().map(row -> row.item().id()),
            byPartition.getOrDefault(fill.query.partition.id(), Set.of()).stream(),
            byPartition.getOrDefault(ANY_PARTITION, Set.of()).stream())
        .flatMap(ids -> ids)
        .map(byItem::get)
        .filter(noted -> noted != null && noted.mayBeMissingFrom(fill))
        .forEach(noted -> overlay.put(noted.change.item(), noted.current()));
    return overlay;
  }

  /** Forgets what neither these fills nor any later one can lack. */
  void sweep(Collection<RangeFill> underWay, long now) {
    long oldestStart = now;
    long fewestChanges = count;
    for (RangeFill fill : underWay) {
      oldestStart = fill.startedAt - oldestStart < 0 ? fill.startedAt : oldestStart;
      fewestChanges = Math.min(fewestChanges, fill.changesBefore);
    }
    while (!byItem.isEmpty()) {
      Noted oldest = byItem.values().iterator().next();
      if (oldest.number > fewestChanges || oldest.change.visibleAt() - oldestStart > 0) {
        return;
      }
      var unused = remove(oldest.change.item().id());
    }
  }

  void clear() {
    byItem.values().forEach(noted -> shared.recentChangesGrew(-noted.weight));
    byItem.clear();
    byPartition.clear();
  }

  private @Nullable Noted remove(long item) {
    Noted noted = byItem.remove(item);
    if (noted != null) {
      shared.recentChangesGrew(-noted.weight);
      for (Place place : noted.change.places()) {
        byPartition.computeIfPresent(
            idOf(place),
            (id, items) -> {
              items.remove(item);
              return items.isEmpty() ? null : items;
            });
      }
    }
    return noted;
  }

  private static long idOf(Place place) {
    return place.partition() == null ? ANY_PARTITION : place.partition().id();
  }
}
