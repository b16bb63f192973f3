package dev.flywheel.cache.fill;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.flywheel.cache.budget.Account;
import dev.flywheel.cache.budget.Payer;
import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.coherence.Generations;
import dev.flywheel.cache.item.Entries;
import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.range.RangeCache;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.stats.Shape;
import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Unawaited;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.error.ErrorType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Reads the items behind holes, from the item cache if they are there, and puts them in place. */
public final class HoleFills {
  /**
   * What was found.
   *
   * @param fetched whether the backend had to be asked
   * @param failure why some items are missing, if the backend refused them
   */
  public record Outcome(Map<EntryKey, Entry> read, boolean fetched, @Nullable Reply failure) {}

  private final Entries entries;
  private final ItemFills itemFills;
  private final Generations generations;
  private final LongSupplier clock;

  public HoleFills(
      Entries entries, ItemFills itemFills, Generations generations, LongSupplier clock) {
    this.entries = entries;
    this.itemFills = itemFills;
    this.generations = generations;
    this.clock = clock;
  }

  /** Reads the items in the background, for the range caches that want each. */
  public void ahead(CachedTable table, Map<EntryKey, List<RangeCache>> wanted, Caller cause) {
    if (!wanted.isEmpty()) {
      Unawaited.logFailureOf(
          read(
              table,
              wanted,
              CacheControl.ANY_AGE,
              new Spending(cause, ReturnConsumedCapacity.NONE, Shape.AFTER_WRITES)));
    }
  }

  /** Reads the items for one query. */
  public CompletableFuture<Outcome> read(
      CachedTable table, RangeCache ranges, Set<EntryKey> holes, long maxAge, Spending spending) {
    Map<EntryKey, List<RangeCache>> wanted = new LinkedHashMap<>();
    holes.forEach(key -> wanted.put(key, List.of(ranges)));
    return read(table, wanted, maxAge, spending);
  }

  /** How many of these items the item cache lacks. */
  public long countUncached(Set<EntryKey> holes) {
    return holes.stream().filter(key -> entries.peek(key) == null).count();
  }

  private CompletableFuture<Outcome> read(
      CachedTable table, Map<EntryKey, List<RangeCache>> wanted, long maxAge, Spending spending) {
    // Held from before the look-up, these show whether an item changes before it is in its place.
    Map<EntryKey, Generation> proofs = new HashMap<>();
    Map<EntryKey, Entry> read = new HashMap<>();
    List<EntryKey> missing = new ArrayList<>();
    for (EntryKey key : wanted.keySet()) {
      proofs.put(key, generations.take(table.scopeOf(key)));
      Entry entry = entries.get(key, clock.getAsLong(), maxAge);
      if (entry == null) {
        missing.add(key);
      } else {
        read.put(key, entry);
      }
    }
    Account upkeep = wanted.values().iterator().next().get(0).upkeep();
    return fetch(table, missing, maxAge, upkeep, spending)
        .thenApply(
            outcomes -> {
              Reply failure = null;
              for (Fill.Outcome outcome : outcomes) {
                if (outcome.entry() != null) {
                  read.put(outcome.entry().key(), outcome.entry());
                } else if (!outcome.reply().isOk()) {
                  failure = Unanswered.failure(outcome.reply());
                }
              }
              read.forEach(
                  (key, entry) ->
                      requireNonNull(wanted.get(key))
                          .forEach(ranges -> ranges.learn(entry, requireNonNull(proofs.get(key)))));
              return new Outcome(read, !missing.isEmpty(), failure);
            })
        .whenComplete((outcome, fault) -> proofs.values().forEach(generations::release));
  }

  private CompletableFuture<List<Fill.Outcome>> fetch(
      CachedTable table, List<EntryKey> keys, long maxAge, Account upkeep, Spending spending) {
    Payer payer =
        halfUnits -> {
          upkeep.spend(2 * halfUnits);
          return null;
        };
    if (table.deniesBatchReads()) {
      return all(
          keys.stream().map(key -> itemFills.one(table, key, maxAge, payer, spending)).toList());
    }
    return all(itemFills.many(table, keys, maxAge, payer, spending).values())
        .thenCompose(
            outcomes -> {
              if (outcomes.stream().noneMatch(one -> one.reply().is(ErrorType.ACCESS_DENIED))) {
                return completedFuture(outcomes);
              }
              table.denyBatchReads(); // A role may have GetItem alone.
              return fetch(table, keys, maxAge, upkeep, spending);
            });
  }

  private static CompletableFuture<List<Fill.Outcome>> all(
      Collection<CompletableFuture<Fill.Outcome>> outcomes) {
    return CompletableFuture.allOf(outcomes.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> outcomes.stream().map(CompletableFuture::join).toList());
  }
}
