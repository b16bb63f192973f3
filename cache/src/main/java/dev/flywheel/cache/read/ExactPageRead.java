package dev.flywheel.cache.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.budget.FillPolicy;
import dev.flywheel.cache.budget.Payer;
import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.fill.Fill;
import dev.flywheel.cache.fill.Fills;
import dev.flywheel.cache.fill.Spending;
import dev.flywheel.cache.fill.Unanswered;
import dev.flywheel.cache.forward.Threads;
import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.observe.HitPart;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.schema.CachedSource;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.cache.stats.Shape;
import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.Unawaited;
import dev.flywheel.protocol.capacity.CapacityUnits;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.PageRequest;
import dev.flywheel.protocol.request.Select;
import dev.flywheel.protocol.result.Result;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A page that is cached only for the very request that read it: a scan's, or that of a query whose
 * rows we cannot have whole. Any write that might touch it invalidates it.
 */
final class ExactPageRead extends Read {
  private static final List<String> NOT_IN_KEY =
      List.of("TableName", "ConsistentRead", "ReturnConsumedCapacity");

  private final CachedSource source;
  private final PageRequest page;
  private final Scope scope;
  private final FillPolicy policy;
  private final EntryKey key;

  /** The partition is null for a scan. */
  ExactPageRead(
      ReadServices cache,
      Request request,
      CachedTable table,
      CachedSource source,
      PageRequest page,
      Shape shape,
      @Nullable Scope partition) {
    super(cache, request, table, shape, page.returnConsumedCapacity());
    this.source = source;
    this.page = page;
    // A write does not tell which partition of a global index its item has left.
    scope = partition == null || source.isGlobalIndex() ? source.scans() : partition;
    policy = partition == null ? source.scanPolicy() : source.queryPolicy();
    ObjectNode parameters = parameters().put("Operation", request.operation().wireName());
    key = EntryKey.ofRequest(table.schema(), Json.sortedBytes(parameters.remove(NOT_IN_KEY)));
  }

  @Override
  @Nullable Hit lookUp(long now) {
    Entry entry = cache.entries().get(key, now, maxAge());
    if (entry == null) {
      return null;
    }
    boolean plain = page.returnConsumedCapacity() == ReturnConsumedCapacity.NONE;
    return new Hit(
        List.of(
            new HitPart(
                table, stats(), key.id(), null, scope, entry.halfUnits(), entry.evidence())),
        body(entry),
        plain ? entry : null);
  }

  @Override
  String countMiss(long now) {
    return countMiss(
        table, CacheKind.QUERY, key.id(), cache.missReasons().ofPage(source, key, scope, now));
  }

  @Override
  @Nullable CompletableFuture<Reply> fill() {
    boolean free =
        source.isGlobalIndex() || backendMayLag() || cache.fills().isUnderWay(key, maxAge());
    Payer payer =
        free
            ? Payer.NOBODY
            : cache.choice().payer(table, policy, List.of(key.id()), request.cacheControl());
    if (payer == null) {
      Entry older = cache.entries().peek(key);
      if (older != null) {
        older.evidence().discard();
      }
      return null;
    }
    return fill(payer);
  }

  /** Answers from the entry or a fill, for a miss that has been counted and paid for. */
  CompletableFuture<Reply> fill(Payer payer) {
    return Threads.resume(send(maxAge(), payer, spending), request.caller())
        .thenCompose(this::answer);
  }

  @Override
  @Nullable Body stale(long now) {
    Entry entry = cache.entries().stale(key, staleness(table, now));
    return entry == null ? null : body(entry);
  }

  @Override
  void refresh(HitPart part) {
    var unused = send(CacheControl.ANY_AGE, Payer.NOBODY, background());
  }

  @Override
  boolean backendMayLag() {
    return cache.choice().mustFill(scope);
  }

  @Override
  boolean fillsConsistently() {
    return !source.isGlobalIndex();
  }

  @Override
  void countUncached() {
    countUncached(table, policy.typicalHalfUnits());
  }

  private CompletableFuture<Fill.Outcome> send(long maxAge, Payer payer, Spending paid) {
    Fills.Claim claim = cache.fills().claim(key, scope, this::lifetime, maxAge);
    if (claim.leads()) {
      Request fill =
          paid.request(
              request.operation(), parameters().put("ConsistentRead", fillsConsistently()));
      Unawaited.logFailureOf(
          cache
              .forwarder()
              .send(fill)
              .exceptionally(Unanswered::after)
              .thenAccept(
                  reply -> cache.fills().finish(claim.fill(), reply, content(reply, paid), payer)));
    }
    return claim.fill().outcome();
  }

  private Lifetime lifetime(Generation generation, long startedAt) {
    Lifetime full = cache.coherence().lifetime(scope, generation, source.term(), startedAt);
    return source.isGlobalIndex() ? cache.coherence().inIndex(full, scope) : full;
  }

  private Entry.@Nullable Content content(Reply reply, Spending paid) {
    if (!reply.isOk()) {
      cache.tables().refused(table, reply);
      return null;
    }
    try {
      Result result = reply.result();
      int factor = fillsConsistently() ? 2 : 1;
      int halfUnits =
          Math.max(
              1,
              paid.add(table, reply, factor * CapacityUnits.readHalves(result.itemBytes()))
                  / factor);
      policy.observe(halfUnits);
      return new Entry.Content(
          CacheKind.QUERY,
          result.pageWithoutCapacity(page.select() != Select.COUNT),
          null,
          halfUnits);
    } catch (DynamoException unreadable) {
      return null;
    }
  }

  private CompletableFuture<Reply> answer(Fill.Outcome outcome) {
    Entry entry = outcome.entry();
    if (entry == null) {
      return completedFuture(Unanswered.failure(outcome.reply()));
    }
    stats().served(entry.halfUnits());
    return reply(body(entry), CacheOutcome.MISS);
  }

  private Body body(Entry entry) {
    return new Body.Stored(entry, page.tableName(), source.source().index());
  }

  private ObjectNode parameters() {
    return Json.object().setAll(request.json());
  }
}
