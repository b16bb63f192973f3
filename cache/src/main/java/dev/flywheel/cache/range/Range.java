package dev.flywheel.cache.range;

import dev.flywheel.cache.budget.HeapBudget;
import dev.flywheel.cache.budget.Usage;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.result.ItemBytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of a collection in which every row has a slot. It is as old as the read that proved it,
 * and it is what eviction takes. Guarded by its shard's lock.
 */
final class Range extends Usage {
  /**
   * This object with its bounds and list, its place in the collection, and the collection itself.
   */
  private static final int OVERHEAD = HeapBudget.PER_RESIDENT + 24 + 56 + 24 + 40 + 44 + 40 + 200;

  // Small ranges keep a write's cost low, and let a large partition be evicted in pieces.
  private static final int MAX_SLOTS = 256;
  private static final int MAX_SLOT_BYTES = 64 * 1024;

  final ItemCollection collection;

  /** The query that filled it, if those are being kept for a warm start. */
  final byte @Nullable [] query;

  private final int hash;
  private final ArrayList<Slot> slots;
  private KeyRange bounds;
  private int slotBytes;

  // The heap budget reads these three without the lock.
  private volatile Lifetime lifetime;
  private volatile int weight;
  private volatile boolean removed;

  /** In shadow mode alone: rows of the range that a filter or a projection kept from our sight. */
  Unseen unseen = Unseen.NONE;

  /** Racy: a lost count delays a refresh by one hit. */
  int lateHits;

  /** So many rows, of so many bytes in all. */
  record Unseen(int rows, long bytes) {
    static final Unseen NONE = new Unseen(0, 0);
  }

  Range(
      ItemCollection collection,
      KeyRange bounds,
      List<Slot> slots,
      Lifetime lifetime,
      byte @Nullable [] query) {
    this.query = query;
    this.collection = collection;
    this.bounds = bounds;
    this.slots = new ArrayList<>(slots);
    this.lifetime = lifetime;
    // A range that is filled again inherits what Caffeine knows of its popularity.
    hash = 31 * collection.partition.hashCode() + Arrays.hashCode(bounds.from());
    recount();
  }

  KeyRange bounds() {
    return bounds;
  }

  Lifetime lifetime() {
    return lifetime;
  }

  List<Slot> slots() {
    return slots;
  }

  /** A view of the slots within some keys. */
  List<Slot> slotsIn(KeyRange keys) {
    int from = indexOf(keys.from());
    return slots.subList(from, Math.max(from, indexOf(keys.to())));
  }

  void insert(Slot slot) {
    slots.add(indexOf(slot.position), slot);
    grow(slot.weight());
  }

  void remove(Slot slot) {
    slots.remove(indexOf(slot.position));
    grow(-slot.weight());
  }

  void setRow(Slot slot, @Nullable ItemBytes row) {
    int before = slot.weight();
    slot.row = row;

    grow(slot.weight() - before);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Written only under the lock.
  void changeLifetime(UnaryOperator<Lifetime> change) {
    lifetime = change.apply(lifetime);
  }

  /** Where to split it, or null if it is small enough. */
  byte @Nullable [] splitPoint() {
    boolean large = slots.size() > MAX_SLOTS || (slots.size() > 1 && slotBytes > MAX_SLOT_BYTES);
    return large ? slots.get(slots.size() / 2).position : null;
  }

  /** Keeps what lies before the position, and returns the rest as a new range. */
  Range splitAt(byte[] position) {
    List<Slot> rest = slots.subList(indexOf(position), slots.size());
    Range second =
        new Range(collection, new KeyRange(position, bounds.to()), rest, lifetime, query);
    rest.clear();
    slots.trimToSize();
    bounds = new KeyRange(bounds.from(), position);
    lateHits = 0;
    recount();
    return second;
  }

  /** A memo may still refer to it, and must not keep its rows alive. */
  void markRemoved() {
    removed = true;
    slots.clear();
    slots.trimToSize();
  }

  boolean isRemoved() {
    return removed;
  }

  int weight() {
    return weight;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return hash;
  }

  /** Of the first slot at or after the position. */
  private int indexOf(byte[] position) {
    int low = 0;
    for (int high = slots.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (Arrays.compareUnsigned(slots.get(middle).position, position) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private void recount() {
    slotBytes = 0;
    grow(slots.stream().mapToInt(Slot::weight).sum());
  }

  private void grow(int bytes) {
    slotBytes += bytes;
    int keys = HeapBudget.ofArray(bounds.from().length) + HeapBudget.ofArray(bounds.to().length);
    weight =
        OVERHEAD
            + collection.partition.heapBytes()
            + keys
            + slotBytes
            + (query == null ? 0 : HeapBudget.ofArray(query.length));
  }
}
