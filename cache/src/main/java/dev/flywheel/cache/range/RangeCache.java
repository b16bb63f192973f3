package dev.flywheel.cache.range;

import dev.flywheel.cache.budget.Account;
import dev.flywheel.cache.budget.HeapBudget;
import dev.flywheel.cache.budget.Investment;
import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.coherence.HeldScope;
import dev.flywheel.cache.coherence.History;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.coherence.Staleness;
import dev.flywheel.cache.coherence.Term;
import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.stats.Explanation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.KeyCondition.Selection;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.request.QueryRequest;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.Item;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cached rows of one table, or of one index. Any thread may call it. */
public final class RangeCache {
  /** A field of shadow mode's modelled pages: the size of all rows scanned, shown or not. */
  public static final String SCANNED_BYTES = "ScannedBytes";

  /** A table's partitions are spread over locks. An index's items move, so it has one. */
  private static final int SHARDS =
      Integer.highestOneBit(Math.min(16, Runtime.getRuntime().availableProcessors()));

  /** The share of what hits save that may be spent on keeping collections whole. */
  private static final int UPKEEP_PERCENT = 25;

  private static final int MAX_UPKEEP_HALF_UNITS = 256;

  private final RangeCaches shared;
  private final RowKeys keys;
  private final Supplier<Term> term;
  private final long lagNanos;
  private final HeldScope held;
  private final Scope unknownPartition;
  private final Account upkeep = new Account(MAX_UPKEEP_HALF_UNITS);
  private volatile boolean closed;

  // The longest that any range has been given to hit, and to stay.
  private final AtomicLong longestTtl = new AtomicLong();
  private final AtomicLong longestKept = new AtomicLong();

  /** Empty until the first fill, so that a table that is never queried costs its writes nothing. */
  private volatile List<RangeShard> shards = List.of();

  RangeCache(RangeCaches shared, RowKeys keys, Supplier<Term> term) {
    this.shared = shared;
    this.keys = keys;
    this.term = term;
    lagNanos = isGlobalIndex() ? shared.coherence.indexLagNanos() : 0;
    held = new HeldScope(shared.coherence.generations(), keys.scope());
    unknownPartition = keys.scope().unknownPartition();
    if (lagNanos > 0 && term.get().ttlNanos() > 0) {
      open(); // Its first fill may lack earlier writes.
    }
  }

  /** What pays for reading holes early, and for reading ahead. */
  public Account upkeep() {
    return upkeep;
  }

  public RangeQuery query(QueryRequest query, Selection selection) {
    return keys.query(query, selection);
  }

  /** Walks what is cached. Null if that does not prove the page, even apart from holes. */
  public @Nullable Walk walk(RangeQuery query, long now, long maxAge) {
    return shards.isEmpty() ? null : shardOf(query.partition.id()).walk(query, now, maxAge);
  }

  /** The same for one item of the table, whose walk has its row or no row. */
  public @Nullable Walk walkTo(Item primaryKey, long now, long maxAge) {
    return shards.isEmpty() ? null : walk(keys.queryFor(primaryKey), now, maxAge);
  }

  /**
   * Walks what this reader takes in place of a failure: the rows as the last acknowledged writes
   * left them. Null if that does not prove the page.
   */
  public @Nullable Walk walkStale(RangeQuery query, Staleness staleness) {
    return shards.isEmpty() ? null : shardOf(query.partition.id()).walkStale(query, staleness);
  }

  /** The same for one item of the table. */
  public @Nullable Walk walkStaleTo(Item primaryKey, Staleness staleness) {
    return walkStale(keys.queryFor(primaryKey), staleness);
  }

  /** Whether any of the query's partition is cached, and has been read lately. */
  public boolean isHot(RangeQuery query) {
    return !shards.isEmpty() && shardOf(query.partition.id()).isHot(query.partition, now());
  }

  /** A fill under way that this reader may wait for. */
  public @Nullable RangeFill join(RangeQuery query, long maxAge) {
    return shards.isEmpty() ? null : shardOf(query.partition.id()).join(query, now(), maxAge);
  }

  /** Starts a fill. The caller then sends it, and must {@link #finish} it. */
  public RangeFill start(RangeQuery query, Supplier<byte[]> request) {
    open();
    return shardOf(query.partition.id())
        .start(shared.remembersQueries ? query.spelled(request.get()) : query, now());
  }

  /** Stores the reply's page if it may, and hands it to the fill's readers. */
  public void finish(RangeFill fill, Reply reply, @Nullable Investment investment) {
    FilledPage page = null;
    try {
      page = reply.isOk() ? FilledPage.read(keys, fill.query, reply.result()) : null;
    } catch (DynamoException unreadable) {
      // Its readers then ask for themselves.
    } finally {
      Collection<RowChange> overlay =
          shardOf(fill.query.partition.id()).finish(fill, page, investment, now());
      fill.outcome().complete(new RangeFill.Outcome(fill, reply, page, overlay));
    }
  }

  /**
   * See {@link Draft}. The outcome must have a page.
   *
   * @param tableAnswers false once the table has refused a read of this reader's holes
   */
  public Draft draft(
      RangeQuery query,
      RangeFill.Outcome filled,
      Map<EntryKey, Entry> read,
      boolean tableAnswers,
      long readerStartedAt,
      long maxAge) {
    // A lagging index need not show outside writes yet, so reading them must pay and be possible.
    // Among peers, a stream's record may be all that we know of another member's write.
    boolean streamed =
        lagNanos == 0 || shared.coherence.hasPeers() || (tableAnswers && upkeep.isInCredit());
    Draft.Reader reader = new Draft.Reader(readerStartedAt, maxAge, lagNanos, streamed);
    return new Draft(keys, query, filled, read, reader, now());
  }

  /**
   * Applies a change, after its item's scope has been invalidated.
   *
   * @param confirmed false for a write whose outcome is unknown
   * @return whether the item is worth reading now, before a query meets its hole
   */
  public boolean apply(Change change, boolean confirmed) {
    if (shards.isEmpty()) {
      return false;
    }
    long now = now();
    RowChange row = keys.rowChange(change, now, lagNanos);
    RangeShard shard = shardOf(change.partition().id());
    if (change.fromStream() && row.places().contains(Place.ANYWHERE) && !upkeep.isInCredit()) {
      // Promise 2 does not cover outside writes, so they need not each be read at any price.
      forgot(row);
      shard.invalidateAll(now);
      row = RowChange.unknown(change.key(), List.of(), now, lagNanos);
    }
    if (!confirmed) {
      shard.applyUnconfirmed(row, now);
      return false;
    }
    return shard.apply(row, change.generation(), now) && upkeep.isInCredit();
  }

  /** The scopes of a global index to which the change may have brought its item. */
  public List<Scope> scopesEntered(Change change) {
    return keys.rowChange(change, now(), 0).places().stream().map(this::scopeOf).toList();
  }

  /**
   * Fills an item's holes.
   *
   * @param proof the item's generation, taken before the entry was looked up or read
   */
  public void learn(Entry read, Generation proof) {
    if (shards.isEmpty()) {
      return;
    }
    long now = now();
    boolean uncertain = shared.coherence.isUncertain(proof, read.lifetime().bornAt());
    long partition = shards.size() == 1 ? 0 : keys.partitionOf(read.key().primaryKey()).id();
    shardOf(partition)
        .learn(keys.rowChange(read, now), proof, uncertain ? read.lifetime() : null, now);
  }

  /** A peer has written an item in a scope. Returns the item's key if it is worth reading now. */
  public @Nullable EntryKey peerWrote(long scope, long item) {
    EntryKey key =
        shards.isEmpty()
            ? null
            : shardOf(scope).peerWrote(scope, scope == unknownPartition.id(), item, now());
    return upkeep.isInCredit() ? key : null;
  }

  /** Invalidates the collection of the partition that has this scope, if there is one. */
  public void invalidate(long scope) {
    if (!shards.isEmpty()) {
      shardOf(scope).invalidate(scope, now());
    }
  }

  /** Call this before a cache that has had no lifetime gets one. */
  public void prepareToFill() {
    if (lagNanos > 0 && shards.isEmpty()) {
      open();
      // No write before now can be laid over its fills.
      shared.coherence.noteMissedWrites(keys.scope().tableName().id());
    }
  }

  /** Holds what is cached to the lifetime that the settings give now. */
  public void shorten() {
    shards.forEach(shard -> shard.shorten(term.get()));
  }

  /** The lifetime of the ranges that would answer the query, whatever their age, if any would. */
  public @Nullable Lifetime lifetimeOf(RangeQuery query) {
    return shards.isEmpty() ? null : shardOf(query.partition.id()).lifetimeOf(query, now());
  }

  /** Null if nothing of the partition is cached. */
  public Explanation.@Nullable OfPartition describe(List<Scalar> partitionKey, long now) {
    long partition = keys.scope().partition(partitionKey).id();
    KeyRange all = keys.source().sortRange(new Selection(partitionKey, List.of()));
    return shards.isEmpty() ? null : shardOf(partition).describe(partition, all, now);
  }

  public void sweep() {
    shards.forEach(shard -> shard.sweep(now(), longestKept.get()));
  }

  /** The table is no longer in use under this schema. */
  public void close() {
    closed = true;
    held.close();
    shards.forEach(RangeShard::close);
  }

  History history() {
    return shared.coherence.history();
  }

  HeapBudget heap() {
    return shared.heap;
  }

  Generation generation() {
    return held.generation();
  }

  boolean isClosed() {
    return closed;
  }

  boolean isTable() {
    return keys.source().index() == null;
  }

  boolean hasTies() {
    return keys.hasTies();
  }

  long longestTtl() {
    return longestTtl.get();
  }

  long lagNanos() {
    return lagNanos;
  }

  void saved(int halfUnits) {
    upkeep.earn(halfUnits, UPKEEP_PERCENT);
  }

  Lifetime lifetime(RangeQuery query, Generation generation, long now) {
    Term allowed = closed ? new Term(0, 0) : term.get();
    longestTtl.accumulateAndGet(allowed.ttlNanos(), Math::max);
    longestKept.accumulateAndGet(allowed.ttlNanos() + allowed.keptNanos(), Math::max);
    Lifetime full = shared.coherence.lifetime(query.scope(), generation, allowed, now);
    return isGlobalIndex() ? shared.coherence.inIndex(full, query.scope(), unknownPartition) : full;
  }

  Lifetime brief(Lifetime full) {
    return full.cutTo(shared.coherence.briefNanos());
  }

  /** Whether a row may be out of date by a change that no shard remembers, such as a peer's. */
  boolean rowMayLag(EntryKey item, long startedAt) {
    return isGlobalIndex() && shared.coherence.rowMayLag(item.id(), startedAt);
  }

  /** By when a write whose outcome is unknown now has landed and can be read. */
  long uncertainUntil(long now) {
    return now + Coherence.UNKNOWN_OUTCOME.toNanos() + lagNanos;
  }

  boolean isUncertain(ItemCollection collection, long now) {
    Scope scope = new Scope(collection.partition.id(), keys.scope());
    return shared.coherence.isUncertain(collection.owner().generation(), now)
        || (isGlobalIndex()
            && (shared.coherence.indexMayLag(scope, now)
                || shared.coherence.indexMayLag(unknownPartition, now)));
  }

  /** A change cannot be laid over later fills, which therefore live only briefly. */
  void forgot(RowChange change) {
    change.places().forEach(place -> shared.coherence.noteWrite(scopeOf(place).id()));
  }

  private Scope scopeOf(Place place) {
    return place.partition() == null
        ? unknownPartition
        : new Scope(place.partition().id(), keys.scope());
  }

  private boolean isGlobalIndex() {
    return keys.source().isGlobalIndex();
  }

  private RangeShard shardOf(long partition) {
    List<RangeShard> all = shards;
    return all.get((int) partition & (all.size() - 1));
  }

  private void open() {
    if (shards.isEmpty()) {
      synchronized (this) {
        if (shards.isEmpty()) {
          shards =
              Stream.generate(() -> new RangeShard(this, shared))
                  .limit(isGlobalIndex() ? 1 : SHARDS)
                  .toList();
        }
      }
    }
  }

  private long now() {
    return shared.clock.getAsLong();
  }
}
