package dev.flywheel.cache.item;

import dev.flywheel.cache.budget.HeapBudget;
import dev.flywheel.cache.budget.Investment;
import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.coherence.Staleness;
import dev.flywheel.cache.coherence.Term;
import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.cache.stats.MissReason;
import dev.flywheel.protocol.table.TableSchema;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The entries of all tables. */
public final class Entries {
  private final HeapBudget budget;
  private final Coherence coherence;
  private final LongSupplier clock;

  public Entries(HeapBudget budget, Coherence coherence, LongSupplier clock) {
    this.budget = budget;
    this.coherence = coherence;
    this.clock = clock;
  }

  /** The entry, if it is current and younger than the age given. This counts as a use of it. */
  public @Nullable Entry get(EntryKey key, long now, long maxAge) {
    Entry entry = held(key);
    if (entry == null || !entry.generation().isCurrent() || !entry.lifetime().suits(now, maxAge)) {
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

  /** The entry, if it is current, and this reader takes it in place of a failure. */
  public @Nullable Entry stale(EntryKey key, Staleness staleness) {
    Entry entry = kept(key);
    return entry != null && staleness.accepts(entry.lifetime()) ? entry : null;
  }

  /** The entry, if it is current. It may have expired, and be kept in case the backend fails. */
  public @Nullable Entry kept(EntryKey key) {
    Entry entry = held(key);
    return entry != null && entry.obsolete(clock.getAsLong()) == null ? entry : null;
  }

  /**
   * Makes an entry, and stores it if it is current.
   *
   * @param generation taken before the content was read, and still held by the caller
   */
  public Entry put(
      EntryKey key,
      Entry.Content content,
      Generation generation,
      Lifetime lifetime,
      @Nullable Investment investment) {
    Entry entry = new Entry(this, key, content, generation, lifetime, investment);
    put(entry);
    return entry;
  }

  /** Stores the entry unless it is obsolete, or a newer one is there. */
  public void put(Entry entry) {
    Entry present = peek(entry.key());
    // Losing a race here costs a miss at worst: any current entry is a right answer.
    if (entry.obsolete(clock.getAsLong()) == null
        && (present == null || present.lifetime().bornAt() - entry.lifetime().bornAt() <= 0)
        && entry.generation().retain()) {
      budget.update(entry.key(), () -> entry);
      coherence.history().stored(entry.key().id());
    }
  }

  /** Holds a table's items to a shorter term, and removes its exact pages. */
  @SuppressWarnings("ReferenceEquality") // As keys compare their schemas.
  public void shorten(TableSchema table, Term term) {
    budget.forEach(
        resident -> {
          if (resident instanceof Entry entry && entry.key().table() == table) {
            Lifetime rest = entry.lifetime().within(term);
            if (entry.kind() == CacheKind.QUERY || !rest.isKept(clock.getAsLong())) {
              remove(entry);
              coherence.history().note(entry.key().id(), MissReason.EXPIRED);
            } else if (!rest.equals(entry.lifetime())) {
              put(entry.in(entry.generation(), rest));
            }
          }
        });
  }

  /** The entry in any state. */
  public @Nullable Entry held(EntryKey key) {
    return budget.peek(key) instanceof Entry entry ? entry : null;
  }

  void remove(Entry entry) {
    budget.remove(entry.key(), entry);
  }

  void release(Generation generation) {
    coherence.generations().release(generation);
  }

  boolean isUncertain(Generation generation, long now) {
    return coherence.isUncertain(generation, now);
  }
}
