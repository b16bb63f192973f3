package dev.flywheel.cache.read;

import dev.flywheel.cache.budget.Payer;
import dev.flywheel.cache.forward.Threads;
import dev.flywheel.cache.observe.HitPart;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.range.RangeFill;
import dev.flywheel.cache.range.RangeQuery;
import dev.flywheel.cache.range.Walk;
import dev.flywheel.cache.schema.CachedSource;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.cache.stats.HitPath;
import dev.flywheel.cache.stats.MissReason;
import dev.flywheel.cache.stats.Shape;
import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.capacity.CapacityUnits;
import dev.flywheel.protocol.expression.KeyCondition.Selection;
import dev.flywheel.protocol.request.QueryRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A Query, answered from ranges. A miss takes the cheaper of two ways: reading just the holes that
 * it met, or filling the whole page as {@link PageFill} does.
 */
final class RangeRead extends Read {
  /** One BatchGetItem. */
  private static final int MAX_HOLES = 100;

  /** Writes can make new holes as fast as we read them. */
  private static final int MAX_HOLE_ROUNDS = 2;

  /** The most rows that a fill reads beyond a client's limit. */
  private static final int MAX_READ_AHEAD = 32;

  final CachedSource source;
  final QueryRequest query;
  final RangeQuery rows;
  private @Nullable Walk withHoles;
  private MissReason reason = MissReason.NEVER_SEEN;
  private boolean fetched;

  RangeRead(
      ReadServices cache,
      Request request,
      CachedTable table,
      CachedSource source,
      QueryRequest query,
      Selection selection) {
    super(
        cache,
        request,
        table,
        Shape.ofQuery(query.page().indexName(), selection),
        query.page().returnConsumedCapacity());
    this.source = source;
    this.query = query;
    this.rows = source.ranges().query(query, selection);
  }

  @Override
  @Nullable Hit lookUp(long now) {
    Walk walk = source.ranges().walk(rows, now, maxAge());
    if (walk == null || !walk.holes().isEmpty()) {
      withHoles = walk;
      return null;
    }
    return new Hit(List.of(part(walk)), body(walk), null);
  }

  @Override
  String countMiss(long now) {
    reason = cache.missReasons().ofRows(source, rows, withHoles, now);
    return countMiss(table, CacheKind.QUERY, rows.scope().id(), reason);
  }

  @Override
  @Nullable CompletableFuture<Reply> fill() {
    return withHoles != null && holesPay(withHoles) ? readHoles(withHoles, 1) : fillPage();
  }

  @Override
  @Nullable Body stale(long now) {
    Walk walk = source.ranges().walkStale(rows, staleness(table, now));
    return walk == null ? null : body(walk);
  }

  @Override
  void refresh(HitPart part) {
    var unused = cache.rangeFills().send(table, source, query, rows, Payer.NOBODY, background());
  }

  @Override
  boolean backendMayLag() {
    return cache.choice().mustFill(writtenIn());
  }

  @Override
  boolean fillsConsistently() {
    return !source.isGlobalIndex();
  }

  @Override
  void countUncached() {
    countUncached(table, source.queryPolicy().typicalHalfUnits());
  }

  CompletableFuture<Reply> answer(Walk walk, CacheOutcome outcome) {
    stats().served(CapacityUnits.readHalves(walk.bytes()));
    return reply(body(walk), outcome);
  }

  private boolean holesPay(Walk walk) {
    if (walk.holes().size() > MAX_HOLES) {
      return false;
    }
    long holesCost = 2 * cache.holeFills().countUncached(walk.holes());
    int pageCost = CapacityUnits.readHalves(walk.bytes()) * (fillsConsistently() ? 2 : 1);
    return holesCost <= pageCost || source.ranges().upkeep().isInCredit();
  }

  private CompletableFuture<Reply> readHoles(Walk walk, int round) {
    return Threads.resume(
            cache.holeFills().read(table, source.ranges(), walk.holes(), maxAge(), spending),
            request.caller())
        .thenCompose(
            outcome -> {
              fetched |= outcome.fetched();
              Walk again =
                  outcome.failure() == null
                      ? source.ranges().walk(rows, cache.now(), maxAge())
                      : null;
              if (again != null && again.holes().isEmpty()) {
                again.evidence().used(cache.now(), 0);
                return answer(again, fetched ? CacheOutcome.PARTIAL : hitAfterAll());
              }
              if (again != null && round < MAX_HOLE_ROUNDS && holesPay(again)) {
                return readHoles(again, round + 1);
              }
              return new PageFill(this).start(readAhead(), Payer.NOBODY);
            });
  }

  /** The item cache had every hole's item. */
  private CacheOutcome hitAfterAll() {
    stats().hitAfterAll(reason);
    cache.stats().hitRequests.increment(HitPath.FULL);
    return CacheOutcome.HIT;
  }

  private @Nullable CompletableFuture<Reply> fillPage() {
    PageFill page = new PageFill(this);
    RangeQuery wanted = readAhead();
    RangeFill underWay = source.ranges().join(wanted, cache.fills().joinableAge(maxAge()));
    if (underWay != null) {
      cache.stats().sharedFills.increment();
      return page.join(underWay, wanted);
    }
    // A global index has only eventual reads, so its fills cost no more than the client's.
    Payer payer =
        source.isGlobalIndex()
            ? Payer.NOBODY
            : cache
                .choice()
                .payer(table, source.queryPolicy(), rows.scope(), request.cacheControl());
    if (payer != null) {
      return page.start(wanted, payer);
    }
    Walk older =
        maxAge() == CacheControl.ANY_AGE
            ? null
            : source.ranges().walk(rows, cache.now(), CacheControl.ANY_AGE);
    if (older != null) {
      older.evidence().discard(); // It must not be served to anyone after the newer answer.
    }
    return null;
  }

  /**
   * A short page that keeps being read has missed because rows have left it, and more will. So it
   * is filled with some to spare, as far as its savings pay for that.
   */
  private RangeQuery readAhead() {
    boolean pays =
        rows.limit() <= MAX_READ_AHEAD
            && source.ranges().upkeep().isInCredit()
            && source.ranges().isHot(rows);
    return pays ? rows.further(rows.limit()) : rows;
  }

  /**
   * The scope of every write that could change the page. An index's rows can come from anywhere.
   */
  private Scope writtenIn() {
    return source.isGlobalIndex() ? source.scans() : rows.scope();
  }

  private HitPart part(Walk walk) {
    return new HitPart(
        table,
        stats(),
        rows.scope().id(),
        null,
        writtenIn(),
        CapacityUnits.readHalves(walk.bytes()),
        walk.evidence());
  }

  private Body body(Walk walk) {
    return new PageBody(walk, query.page(), source.source());
  }
}
