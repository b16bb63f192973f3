package dev.flywheel.cache.item;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.cache.budget.HeapBudget;
import dev.flywheel.cache.coherence.ChangeTimes;
import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.coherence.Generations;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The entries of all tables. */
public final class Entries {
  private final HeapBudget budget;
  private final Generations generations;
  private final LongSupplier clock;
  private final int outdatedSlots;

  /** Up to when each partition's entries are outdated. Hits skip it until the first is. */
  private volatile @Nullable ChangeTimes outdated;

  public Entries(HeapBudget budget, Generations generations, long cacheBytes, LongSupplier clock) {
    outdatedSlots = (int) Math.max(1024, Math.min(1 << 24, cacheBytes / 256));
    this.budget = budget;
    this.generations = generations;
    this.clock = clock;
  }

  /** The entry, if it is current and younger than the age given. This counts as a use of it. */
  public @Nullable Entry get(EntryKey key, long now, long maxAge) {
    Entry entry = held(key);
    if (entry == null || !entry.isCurrent() || !entry.lifetime().suits(now, maxAge)) {
      return null;
    }
    budget.touch(key, entry);
    return entry;
  }

  /** The entry, if it is current and has not expired. */
  public @Nullable Entry peek(EntryKey key) {
    Entry entry = kept(key);
    return entry != null && !entry.lifetime().hasExpired(clock.getAsLong()) ? entry : null;
  }

  /** The entry, if it is current. It may have expired, and be kept in case the backend fails. */
  public @Nullable Entry kept(EntryKey key) {
    Entry entry = held(key);
    return entry != null && entry.obsolete(clock.getAsLong()) == null ? entry : null;
  }

  /**
   * Makes an entry, which can then be {@linkplain #put stored}.
   *
   * @param generation taken before the content was read
   */
  public Entry create(
      EntryKey key, Entry.Content content, Generation generation, Lifetime lifetime) {
    return new Entry(this, key, content, generation, lifetime);
  }

  /** Stores the entry unless it is obsolete, or a newer one is there. */
  public void put(Entry entry) {
    Entry present = peek(entry.key());
    // Losing a race here costs a miss at worst: any current entry is a right answer.
    if (entry.obsolete(clock.getAsLong()) == null
        && (present == null || present.lifetime().bornAt() - entry.lifetime().bornAt() <= 0)) {
      store(entry);
    }
  }

  /** Holds a table's items to a shorter lifetime, given by their birth, and ends its pages'. */
  @SuppressWarnings("ReferenceEquality") // As keys compare their schemas.
  public void shorten(TableSchema table, LongFunction<Lifetime> longest) {
    budget.forEach(
        resident -> {
          if (resident instanceof Entry entry && entry.key().table() == table) {
            Lifetime own = entry.lifetime();
            Lifetime rest =
                entry.kind() == CacheKind.QUERY
                    ? own.brief(0)
                    : own.and(longest.apply(own.bornAt()));
            if (!rest.equals(own)) {
              store(entry.in(entry.generation(), rest));
            }
          }
        });
  }

  /** Ends the hits of a partition's items that were read or written before this time. */
  public synchronized void outdatePartition(TableSchema table, Scalar partitionKey, long time) {
    ChangeTimes times = outdated == null ? new ChangeTimes(outdatedSlots, time) : outdated;
    byte[] spelled = partitionKey.text().getBytes(UTF_8);
    times.mark(EntryKey.toFindItem(table, spelled, null).partitionHash(), time);
    outdated = times;
  }

  /** The heap that it takes beside the entries. */
  public long heapBytes() {
    ChangeTimes times = outdated;
    return times == null ? 0 : times.heapBytes();
  }

  boolean isOutdated(EntryKey key, long bornAt) {
    ChangeTimes times = outdated;
    return times != null && times.changedSince(key.partitionHash(), bornAt);
  }

  /** The entry in any state. */
  public @Nullable Entry held(EntryKey key) {
    return budget.peek(key) instanceof Entry entry ? entry : null;
  }

  void remove(Entry entry) {
    budget.remove(entry.key(), entry);
  }

  void release(Generation generation) {
    generations.release(generation);
  }

  private void store(Entry entry) {
    if (entry.generation().retain()) {
      budget.update(entry.key(), () -> entry);
    }
  }
}
