package dev.flywheel.cache.range;

import static java.util.Objects.requireNonNull;

import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.result.ItemBytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Collections of one table or index, with a map from each item to the slots that hold it. So a
 * write finds the item's old place without its old image. Guarded by its shard's lock, unless it is
 * one reader's {@link Draft}.
 */
final class CollectionSet {
  /** A collection that was read this lately is likely to be read again. */
  static final long HOT_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** How to deal with an item that is missing from the rows that it is tied with. */
  interface Ties {
    /** For collections that were read before the change. */
    Ties UNSHOWN = (change, allRead) -> false;

    /**
     * Whether the backend showed the change already when the rows were read.
     *
     * @param allRead whether every one of the tied rows was read
     */
    boolean wasShown(RowChange change, boolean allRead);

    /** The item has cost the collection its knowledge of their order, or of the rows themselves. */
    default void disturbed(RowChange change, byte[] sortKey) {}

    /** Whether an earlier item has done so. */
    default boolean wereDisturbed(byte[] sortKey) {
      return false;
    }
  }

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
  boolean apply(RowChange change, Ties ties, long now) {
    if (change.certainty() != Certainty.KNOWN && unplaced.recheck(change.item())) {
      nextVersion();
    }
    unplaced.confirm(change.item());
    boolean wanted = place(change, ties, now);
    if (change.certainty() == Certainty.KNOWN) {
      unplaced.remove(change.item());
    }
    return wanted;
  }

  /** An item as it is held just before a write of unknown outcome is applied. */
  final class BeforeWrite {
    private final EntryKey item;
    private final Map<Slot, Slot.@Nullable Confirmed> slots = new HashMap<>();
    private final boolean wasPlaced;

    private BeforeWrite(EntryKey item) {
      this.item = item;
      slotsOf(item)
          .forEach(
              slot ->
                  slots.put(
                      slot, slot.row == null ? slot.confirmed : new Slot.Confirmed(slot.row)));
      wasPlaced = !unplaced.isConfirmed(item);
    }

    /** Notes, in each hole that the write has left, what was there before. */
    void keepForStaleAnswers() {
      for (Slot slot : slotsOf(item)) {
        Slot.Confirmed last = slots.containsKey(slot) ? slots.get(slot) : new Slot.Confirmed(null);
        if (last != null) {
          slot.collection.confirm(slot, last);
        }
      }
      if (wasPlaced) {
        unplaced.unconfirm(item);
      }
    }
  }

  BeforeWrite before(EntryKey item) {
    return new BeforeWrite(item);
  }

  private boolean place(RowChange change, Ties ties, long now) {
    boolean known = change.certainty() == Certainty.KNOWN;
    boolean wanted = false;
    List<Slot> held = slotsOf(change.item());
    for (Slot slot : held) {
      if (change.agreesWith(slot)) {
        continue;
      }
      if (!known) {
        slot.collection.replace(slot, null, change);
        wanted |= isHot(slot.collection.usedAt, now);
      } else if (change.row() != null && change.places().get(0).holds(slot)) {
        slot.collection.replace(slot, change.row(), change);
      } else {
        slot.collection.remove(slot, change);
      }
    }
    for (Place place : change.places()) {
      if (held.stream().noneMatch(place::holds)) {
        wanted |= enter(place, change, ties, now) && !known;
      }
    }
    return wanted;
  }

  /**
   * Puts an item in its place, although a write of unknown outcome may still change it. Wherever it
   * was or is, readers must read it again whenever what we know of it expires.
   */
  void applyWhileUncertain(RowChange known, Lifetime checked, long until, Ties ties, long now) {
    Set<EntryKey> partitions = new HashSet<>();
    slotsOf(known.item()).forEach(slot -> partitions.add(slot.collection.partition));
    known.places().forEach(place -> partitions.add(requireNonNull(place.partition())));
    place(known, ties, now);
    unplaced.watch(known.item(), partitions, until, checked);
  }

  /** Forgets a slot's row and those that it is tied with, and that their keys were complete. */
  void erase(Slot slot) {
    slot.collection.erase(hasTies ? KeyRange.of(Ranks.sortKeyOf(slot.position)) : slot.cell());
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
  private boolean enter(Place place, RowChange change, Ties ties, long now) {
    if (place.partition() == null) {
      if (!isEmpty()) {
        unplaced.add(change.item(), null, change.visibleAt());
        nextVersion();
      }
      return isHot(usedAt, now);
    }
    ItemCollection collection = find(place.partition());
    if (collection == null) {
      return false;
    }
    if (place.sortKey() == null) {
      unplaced.add(change.item(), place.partition(), change.visibleAt());
      collection.nextVersion();
      return isHot(collection.usedAt, now);
    }
    byte[] position =
        hasTies ? positionAmongTies(collection, place.sortKey(), change, ties) : place.sortKey();
    if (position == null || collection.at(position) == null) {
      removeIfEmpty(collection);
      return false;
    }
    ItemBytes row = change.certainty() == Certainty.KNOWN ? change.row() : null;
    collection.insert(new Slot(collection, position, change.item(), row), change);
    return isHot(collection.usedAt, now);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Written only under the lock.
  private void nextVersion() {
    version++;
  }

  private byte @Nullable [] positionAmongTies(
      ItemCollection collection, byte[] sortKey, RowChange change, Ties ties) {
    KeyRange tied = KeyRange.of(sortKey);
    if (collection.covers(tied)) {
      Slot last = collection.firstSlot(tied, Direction.BACKWARD);
      if (last == null) {
        return Ranks.position(sortKey, Ranks.FIRST);
      }
      if (ties.wasShown(change, true)) {
        return null;
      }
      ties.disturbed(change, sortKey);
      return Ranks.unrankedAfter(last.position);
    }
    // Only some of the tied rows are known, and the item may or may not belong among those.
    boolean moved = change.arrival().moved() || unplaced.contains(change.item());
    if (moved
        && (collection.touches(tied) || ties.wereDisturbed(sortKey))
        && !ties.wasShown(change, false)) {
      collection.erase(tied);
      ties.disturbed(change, sortKey);
    }
    return null;
  }

  static boolean isHot(long usedAt, long now) {
    return now - usedAt < HOT_NANOS;
  }
}
