package dev.flywheel.cache.fill;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.budget.Investment;
import dev.flywheel.cache.budget.Payer;
import dev.flywheel.cache.forward.Forwarder;
import dev.flywheel.cache.range.Draft;
import dev.flywheel.cache.range.RangeCache;
import dev.flywheel.cache.range.RangeFill;
import dev.flywheel.cache.range.RangeQuery;
import dev.flywheel.cache.schema.CachedSource;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.schema.Tables;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Unawaited;
import dev.flywheel.protocol.capacity.CapacityUnits;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.KeyTerm;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.paging.PageSource;
import dev.flywheel.protocol.request.QueryRequest;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.result.Result;
import dev.flywheel.protocol.value.Item;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Fills ranges, and asks a lagging index whether it shows a row yet. */
public final class RangeFills {
  private final Forwarder forwarder;
  private final Tables tables;
  private final LongSupplier clock;

  public RangeFills(Forwarder forwarder, Tables tables, LongSupplier clock) {
    this.forwarder = forwarder;
    this.tables = tables;
    this.clock = clock;
  }

  /**
   * Sends the client's key condition, direction and start key, with the limit of {@code rows}.
   *
   * @param payer is told what the fill would have cost as an eventually consistent read
   */
  public CompletableFuture<RangeFill.Outcome> send(
      CachedTable table,
      CachedSource source,
      QueryRequest asked,
      RangeQuery rows,
      Payer payer,
      Spending spending) {
    ObjectNode query =
        QueryJson.of(
            table,
            source.source(),
            asked.keyCondition().terms().values(),
            asked.forward(),
            asked.page().exclusiveStartKey(),
            rows.limit());
    RangeFill fill =
        source.ranges().start(rows, () -> Json.bytes(query.deepCopy().without("ConsistentRead")));
    Unawaited.logFailureOf(
        forwarder
            .send(spending.request(Operation.QUERY, query))
            .exceptionally(Unanswered::after)
            .thenAccept(
                reply ->
                    source
                        .ranges()
                        .finish(fill, reply, account(table, source, reply, payer, spending))));
    return fill.outcome();
  }

  /**
   * Finds out whether the index shows the row, without reading all the rows that it is tied with. A
   * start key need not exist, so one query finds the row after it, and another the row before that.
   */
  public CompletableFuture<Boolean> probe(
      CachedTable table, CachedSource source, Draft.AwaitedRow row, Spending spending) {
    return neighbour(table, source, row.key(), row.key(), true, spending)
        .thenApply(next -> next.map(found -> found.decode(source.source()::isKey)))
        .thenCompose(
            next -> neighbour(table, source, row.key(), next.orElse(null), false, spending))
        .thenApply(
            before -> before.filter(found -> row.accept(found, clock.getAsLong())).isPresent());
  }

  /** The first row after a start key, among those tied with a row. */
  private CompletableFuture<Optional<ItemBytes>> neighbour(
      CachedTable table,
      CachedSource source,
      Item tiedWith,
      @Nullable Item start,
      boolean forward,
      Spending spending) {
    PageSource index = source.source();
    List<KeyTerm> terms =
        index.key().attributes().stream()
            .map(
                part ->
                    new KeyTerm(
                        part.name(),
                        KeyTerm.Operator.EQ,
                        List.of(requireNonNull(tiedWith.get(part.name())))))
            .toList();
    return forwarder
        .send(
            spending.request(Operation.QUERY, QueryJson.of(table, index, terms, forward, start, 1)))
        .thenApply(
            reply -> {
              if (!reply.isOk()) {
                return Optional.empty();
              }
              spending.add(table, reply, 1);
              return reply.result().items().stream().findFirst();
            });
  }

  private @Nullable Investment account(
      CachedTable table, CachedSource source, Reply reply, Payer payer, Spending spending) {
    if (!reply.isOk()) {
      tables.refused(table, reply);
      return null;
    }
    try {
      Result page = reply.result();
      long bytes = page.fields().path(RangeCache.SCANNED_BYTES).asLong(page.itemBytes());
      int factor = source.isGlobalIndex() ? 1 : 2;
      int halfUnits =
          Math.max(
              1, spending.add(table, reply, factor * CapacityUnits.readHalves(bytes)) / factor);
      source.queryPolicy().observe(halfUnits);
      return payer.pay(halfUnits);
    } catch (DynamoException unreadable) {
      return null;
    }
  }
}
