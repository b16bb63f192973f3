package dev.flywheel.cache.range;

import static java.util.Objects.requireNonNull;

import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.result.ItemBytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Collections of one table or index, with a map from each item to the slots that hold it. So a
 * write finds the item's old place without its old image. Guarded by its shard's lock.
 */
final class CollectionSet {
  /** A collection that was read this lately is likely to be read again. */
  static final long HOT_NANOS = TimeUnit.SECONDS.toNanos(10);

  final UnplacedItems unplaced = new UnplacedItems();
  private final boolean hasTies;
  private final Generation generation;
  private final Consumer<Range> onResize;
  private final Map<Long, ItemCollection> collections = new HashMap<>();
  private final Map<Long, Slot> slotsById = new HashMap<>();

  // Memos and the heap budget read these without the lock.
  private volatile boolean invalidated;
  private volatile int version;
  volatile long usedAt;

  CollectionSet(boolean hasTies, Generation generation, Consumer<Range> onResize, long now) {
    this.hasTies = hasTies;
    this.generation = generation;
    this.onResize = onResize;
    usedAt = now - HOT_NANOS;
  }

  boolean hasTies() {
    return hasTies;
  }

  Generation generation() {
    return generation;
  }

  boolean isCurrent() {
    return !invalidated && generation.isCurrent();
  }

  /** Invalidates every collection, in constant time. */
  void invalidate() {
    invalidated = true;
  }

  /** Grows whenever a walk of any collection might give something else. */
  int version() {
    return version;
  }

  boolean isEmpty() {
    return collections.isEmpty();
  }

  @Nullable ItemCollection find(@Nullable EntryKey partition) {
    ItemCollection found = partition == null ? null : collections.get(partition.id());
    return found != null && found.partition.equals(partition) ? found : null;
  }

  /** By its id alone, which is all that a peer tells. */
  @Nullable ItemCollection find(long partition) {
    return collections.get(partition);
  }

  void forEach(Consumer<ItemCollection> action) {
    List.copyOf(collections.values()).forEach(action);
  }

  ItemCollection open(EntryKey partition, long now) {
    ItemCollection collection = find(partition);
    if (collection == null) {
      remove(find(partition.id()));
      collection = new ItemCollection(this, partition, now);
      collections.put(partition.id(), collection);
    }
    return collection;
  }

  void remove(@Nullable ItemCollection collection) {
    if (collection != null) {
      collection.clear();
      removeIfEmpty(collection);
    }
  }

  void removeIfEmpty(ItemCollection collection) {
    if (collection.isEmpty()) {
      collections.remove(collection.partition.id(), collection);
    }
  }

  List<Slot> slotsOf(EntryKey item) {
    List<Slot> slots = new ArrayList<>(1);
    for (Slot slot = slotsById.get(item.id()); slot != null; slot = slot.next) {
      if (slot.item.equals(item)) {
        slots.add(slot);
      }
    }
    return slots;
  }

  /** The key of an item that is held here, given its id. */
  @Nullable EntryKey keyOf(long item) {
    Slot slot = slotsById.get(item);
    return slot == null ? null : slot.item;
  }

  /**
   * Puts a changed item's row in its place, or leaves holes wherever it was or may be.
   *
   * @return whether that left something to read in a collection that is being read
   */
  boolean apply(RowChange change, long now) {
    boolean leftHole = false;
    List<Slot> held = slotsOf(change.item());
    for (Slot slot : held) {
      if (change.agreesWith(slot.row)) {
        continue;
      }
      if (!change.isTrusted()) {
        slot.collection.replace(slot, null, change);
        leftHole |= isHot(slot.collection.usedAt, now);
      } else if (change.places().stream().anyMatch(place -> place.holds(slot))) {
        slot.collection.replace(slot, change.row().item(), change);
      } else {
        slot.collection.remove(slot, change);
      }
    }
    for (Place place : change.places()) {
      if (held.stream().noneMatch(place::holds)) {
        leftHole |= enter(place, change, now) && !change.isTrusted();
      }
    }
    if (change.isTrusted()) {
      unplaced.remove(change.item());
    }
    return leftHole;
  }

  /** Forgets a slot's row and those that it is tied with, and that their keys were complete. */
  void erase(Slot slot) {
    slot.collection.erase(hasTies ? KeyRange.of(Ranks.sortKeyOf(slot.position)) : slot.cell());
  }

  /** The same for an item that is known only by its id. */
  void eraseItem(long item) {
    EntryKey key = keyOf(item);
    for (Slot slot : key == null ? List.<Slot>of() : slotsOf(key)) {
      erase(slot);
      removeIfEmpty(slot.collection);
    }
  }

  void link(Slot slot) {
    slot.next = slotsById.put(slot.item.id(), slot);
  }

  void unlink(Slot slot) {
    Slot first = requireNonNull(slotsById.get(slot.item.id()));
    if (first.equals(slot)) {
      slotsById.compute(slot.item.id(), (id, same) -> slot.next);
      return;
    }
    Slot before = first;
    while (!slot.equals(before.next)) {
      before = requireNonNull(before.next);
    }
    before.next = slot.next;
  }

  void resized(Range range) {
    onResize.accept(range);
  }

  /** Returns whether it has changed a collection that is being read. */
  private boolean enter(Place place, RowChange change, long now) {
    ItemCollection collection = find(place.partition());
    if (place.partition() == null ? isEmpty() : collection == null) {
      return false;
    }
    byte[] sortKey = place.sortKey();
    if (collection == null || sortKey == null) {
      if (unplaced.add(change.item(), place.partition(), change.visibleAt())
          || collection == null) {
        nextVersion();
        return isHot(usedAt, now);
      }
      collection.nextVersion();
      return isHot(collection.usedAt, now);
    }
    if (hasTies && !collection.hasNoRows(KeyRange.of(sortKey))) {
      // Only a fill can show where it lies among the rows that it may be tied with.
      collection.erase(KeyRange.of(sortKey));
      removeIfEmpty(collection);
      return false;
    }
    byte[] position = hasTies ? Ranks.position(sortKey, Ranks.FIRST) : sortKey;
    if (collection.at(position) == null) {
      return false;
    }
    ItemBytes row = change.isTrusted() ? change.row().item() : null;
    collection.insert(new Slot(collection, position, change.item(), row), change);
    return isHot(collection.usedAt, now);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Written only under the lock.
  private void nextVersion() {
    version++;
  }

  static boolean isHot(long usedAt, long now) {
    return now - usedAt < HOT_NANOS;
  }
}
