package dev.flywheel.cache.range;

import dev.flywheel.cache.budget.Investment;
import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.coherence.Staleness;
import dev.flywheel.cache.coherence.Term;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.stats.Explanation;
import dev.flywheel.protocol.paging.KeyRange;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Some of a table's or an index's collections, with their recent changes and the fills under way,
 * under one lock.
 *
 * <p>Eviction takes this lock while it holds Caffeine's. So nothing here calls the heap budget
 * under the lock: changed ranges are gathered, and weighed once it is released.
 */
final class RangeShard {
  /** Past this, reading the items would cost far more than filling the collections again. */
  private static final int MAX_UNPLACED = 2000;

  private final RangeCache cache;
  private final RecentChanges recent;
  private final Set<RangeFill> underWay = new HashSet<>();
  private final Map<Object, RangeFill> joinable = new HashMap<>();
  private Set<Range> resized = new HashSet<>();
  private @Nullable CollectionSet collections;

  RangeShard(RangeCache cache, RangeCaches shared) {
    this.cache = cache;
    this.recent = new RecentChanges(shared);
  }

  RangeCache cache() {
    return cache;
  }

  synchronized @Nullable Walk walk(RangeQuery query, long now, long maxAge) {
    CollectionSet set = current(now);
    ItemCollection collection = set.find(query.partition);
    Walk walk = collection == null ? null : Walk.of(collection, query, now, maxAge);
    if (collection == null || walk == null || !walk.usesRanges()) {
      return null;
    }
    set.unplaced.check(query.partition, walk, now, maxAge);
    walk.restOn(this, collection);
    return walk;
  }

  synchronized @Nullable Walk walkStale(RangeQuery query, Staleness staleness) {
    CollectionSet set = current(staleness.now());
    ItemCollection collection = set.find(query.partition);
    Walk walk = collection == null ? null : Walk.ofStale(collection, query, staleness);
    return walk != null
            && walk.usesRanges()
            && walk.holes().isEmpty()
            && !set.unplaced.mayLackConfirmed(query.partition, walk)
        ? walk
        : null;
  }

  synchronized @Nullable Lifetime lifetimeOf(RangeQuery query, long now) {
    ItemCollection collection = current(now).find(query.partition);
    Walk walk = collection == null ? null : Walk.ofAnyAge(collection, query);
    return walk == null ? null : walk.lifetime();
  }

  synchronized Explanation.@Nullable OfPartition describe(long partition, KeyRange all, long now) {
    ItemCollection collection = current(now).find(partition);
    return collection == null || collection.isEmpty() ? null : collection.describe(all, now);
  }

  synchronized void shorten(Term term) {
    if (collections != null) {
      collections.forEach(collection -> collection.shorten(term));
    }
  }

  synchronized boolean isHot(EntryKey partition, long now) {
    ItemCollection collection = current(now).find(partition);
    return collection != null && CollectionSet.isHot(collection.usedAt, now);
  }

  synchronized @Nullable RangeFill join(RangeQuery query, long now, long maxAge) {
    RangeFill fill = joinable.isEmpty() ? null : joinable.get(query.identity());
    return fill != null && fill.mayBeJoined(now, maxAge) ? fill : null;
  }

  synchronized RangeFill start(RangeQuery query, long now) {
    CollectionSet set = current(now);
    RangeFill fill =
        new RangeFill(query, recent.count(), set, cache.lifetime(query, set.generation(), now));
    underWay.add(fill);
    joinable.put(query.identity(), fill);
    return fill;
  }

  /** Ends a fill, stores its page if it may, and returns the changes that the page may lack. */
  Collection<RowChange> finish(
      RangeFill fill, @Nullable FilledPage page, @Nullable Investment investment, long now) {
    return change(
        () -> {
          underWay.remove(fill);
          joinable.remove(fill.query.identity(), fill);
          if (page == null) {
            return List.of();
          }
          Map<EntryKey, RowChange> overlay = recent.missingFrom(fill, page);
          for (FilledPage.Row row : page.rows()) {
            if (!overlay.containsKey(row.item()) && cache.rowMayLag(row.item(), fill.startedAt)) {
              overlay.put(row.item(), RowChange.unknown(row.item(), List.of(), now, 0));
            }
          }
          if (!fill.overtaken && fill.target.isCurrent() && !fill.lifetime.hasExpired(now)) {
            ItemCollection collection = fill.target.open(fill.query.partition, now);
            collection.investment = investment != null ? investment : collection.investment;
            Lifetime lifetime =
                restsOnAnotherRead(fill, page, overlay)
                    ? cache.brief(fill.lifetime)
                    : fill.lifetime;
            PageMerge.merge(
                collection, fill.query, page, lifetime, overlay.values(), fill::shows, now);
            fill.target.removeIfEmpty(collection);
            cache.history().stored(fill.query.partition.id());
          }
          return overlay.values();
        });
  }

  /**
   * Applies a change.
   *
   * @param proof for a change that is known, the item's generation. If another change has ended it,
   *     we cannot tell which of the two reached this shard first.
   * @return whether it left something to read in a collection that is being read
   */
  boolean apply(RowChange change, @Nullable Generation proof, long now) {
    return change(
        () ->
            apply(
                proof == null || proof.isCurrent() ? change : change.downTo(Certainty.UNKNOWN),
                now));
  }

  /** Applies a write whose outcome is unknown. Stale answers may do without it. */
  void applyUnconfirmed(RowChange change, long now) {
    run(
        () -> {
          makeRoomForUnplaced(now);
          CollectionSet.BeforeWrite before = current(now).before(change.item());
          var unused = apply(change, now);
          before.keepForStaleAnswers();
        });
  }

  /** Fills an item's holes with what a read has shown, unless the item has changed since. */
  void learn(RowChange read, Generation proof, @Nullable Lifetime whileUncertain, long now) {
    run(
        () -> {
          if (!proof.isCurrent()) {
            return;
          }
          CollectionSet set = current(now);
          RowChange earlier = recent.find(read.item().id());
          RowChange known =
              earlier == null || !earlier.item().equals(read.item())
                  ? read
                  : earlier.resolvedBy(read);
          if (whileUncertain != null) {
            set.applyWhileUncertain(
                known, whileUncertain, cache.uncertainUntil(now), CollectionSet.Ties.UNSHOWN, now);
            return;
          }
          set.apply(known, CollectionSet.Ties.UNSHOWN, now);
          if (earlier != null) {
            remember(known, set);
          }
        });
  }

  /**
   * A peer has written an item, and tells only its id and that of a scope.
   *
   * @param anywhere the scope stands for any partition
   * @return the item's key, if it left something to read in a collection that is being read
   */
  @Nullable EntryKey peerWrote(long scope, boolean anywhere, long item, long now) {
    return change(
        () -> {
          overtake(fill -> anywhere || fill.query.partition.id() == scope);
          CollectionSet set = current(now);
          ItemCollection collection = set.find(scope);
          RowChange earlier = recent.find(item);
          EntryKey key = earlier != null ? earlier.item() : set.keyOf(item);
          // In a table a row that is held stays in its place, and needs only its hole.
          boolean stays = cache.isTable() && set.keyOf(item) != null;
          if (anywhere && key == null) {
            set.invalidate();
          } else if (key == null || (cache.isTable() && !stays)) {
            set.remove(collection);
          }
          if (key == null) {
            return null;
          }
          List<Place> places =
              anywhere
                  ? List.of(Place.ANYWHERE)
                  : collection == null || stays
                      ? List.of()
                      : List.of(new Place(collection.partition, null));
          return apply(RowChange.unknown(key, places, now, cache.lagNanos()), now) ? key : null;
        });
  }

  /** Invalidates the collection of this partition, if it is held here. */
  void invalidate(long partition, long now) {
    run(
        () -> {
          overtake(fill -> fill.query.partition.id() == partition);
          current(now).remove(current(now).find(partition));
        });
  }

  synchronized void invalidateAll(long now) {
    current(now).invalidate();
  }

  void evict(List<Range> ranges) {
    run(() -> ranges.forEach(this::evictHeld));
  }

  /**
   * The heap budget has let a range go. What that changes is weighed by the next change or sweep.
   */
  synchronized void evicted(Range range) {
    evictHeld(range);
    resized.remove(range);
  }

  void sweep(long now, long keptNanos) {
    run(
        () -> {
          recent.sweep(underWay, now);
          CollectionSet set = current(now);
          set.unplaced.forgetBefore(set.isEmpty() ? now : now - keptNanos);
        });
  }

  synchronized void close() {
    recent.clear();
    overtake(fill -> true);
    if (collections != null) {
      collections.invalidate();
    }
  }

  /**
   * Whether the page is taken to lack a new row rightly because another read found that row in the
   * index. That read may have reached a replica which is further ahead.
   */
  private static boolean restsOnAnotherRead(
      RangeFill fill, FilledPage page, Map<EntryKey, RowChange> overlay) {
    if (page.rows().isEmpty() || overlay.isEmpty()) {
      return false;
    }
    Set<EntryKey> rows = page.rows().stream().map(FilledPage.Row::item).collect(Collectors.toSet());
    return overlay.values().stream()
        .filter(change -> !change.places().isEmpty() && !rows.contains(change.item()))
        .anyMatch(
            change -> change.isShownTo(fill.startedAt) && !change.isVisibleTo(fill.startedAt));
  }

  private boolean apply(RowChange change, long now) {
    makeRoomForUnplaced(now);
    CollectionSet set = current(now);
    RowChange earlier = recent.find(change.item().id());
    RowChange both =
        earlier == null || !earlier.item().equals(change.item()) ? change : change.after(earlier);
    if (earlier != null || cache.lagNanos() > 0 || !underWay.isEmpty()) {
      remember(both, set);
    }
    return set.apply(change, CollectionSet.Ties.UNSHOWN, now);
  }

  /** Gives up as little as it can: in an outage the hits, and otherwise what has expired. */
  private void makeRoomForUnplaced(long now) {
    CollectionSet set = current(now);
    if (set.unplaced.size() < MAX_UNPLACED) {
      return;
    }
    if (set.unplaced.unconfirmedCount() > MAX_UNPLACED / 2) {
      set.forEach(collection -> collection.expire(now));
      set.unplaced.forgetUnconfirmed();
      return;
    }
    set.forEach(collection -> collection.evictExpired(now));
    set.unplaced.forgetBefore(now - cache.longestTtl());
    if (set.unplaced.size() > MAX_UNPLACED / 2) {
      set.invalidate();
    }
  }

  private void remember(RowChange change, CollectionSet set) {
    if (cache.isClosed() || !recent.add(change, set.generation())) {
      overtake(fill -> true);
      cache.forgot(change);
    }
  }

  private void overtake(Predicate<RangeFill> which) {
    underWay.forEach(fill -> fill.overtaken |= which.test(fill));
  }

  private void evictHeld(Range range) {
    if (!range.isRemoved()) {
      range.collection.evict(range);
      range.collection.owner().removeIfEmpty(range.collection);
    }
  }

  private CollectionSet current(long now) {
    if (collections == null || !collections.isCurrent()) {
      collections =
          new CollectionSet(cache.hasTies(), cache.generation(), range -> resized.add(range), now);
    }
    return collections;
  }

  private void run(Runnable action) {
    var unused =
        change(
            () -> {
              action.run();
              return null;
            });
  }

  private <T extends @Nullable Object> T change(Supplier<T> action) {
    T result;
    Set<Range> toWeigh = Set.of();
    synchronized (this) {
      result = action.get();
      if (!resized.isEmpty()) {
        toWeigh = resized;
        resized = new HashSet<>();
      }
    }
    for (Range range : toWeigh) {
      cache
          .heap()
          .update(
              range,
              () -> range.isRemoved() ? null : new WeighedRange(this, range, range.weight()));
    }
    return result;
  }
}
