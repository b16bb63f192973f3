package dev.flywheel.store.transaction;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.capacity.CapacityUnits;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.ConditionCheck;
import dev.flywheel.protocol.request.ItemWrite;
import dev.flywheel.protocol.request.TransactGetItemsRequest;
import dev.flywheel.protocol.request.TransactWriteItemsRequest;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.View;
import dev.flywheel.store.partition.Access;
import dev.flywheel.store.read.ItemReader;
import dev.flywheel.store.write.Change;
import dev.flywheel.store.write.Commit;
import dev.flywheel.store.write.ItemWriter;
import dev.flywheel.store.write.Target;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Transactions. One that writes holds all its partitions' locks and commits one batch; one that
 * reads uses one view. So they are serializable, and never conflict.
 */
public final class Transactions {
  private static final int COST_FACTOR = 2;
  private static final int MAX_BYTES = 4 * 1024 * 1024;

  /**
   * One action of a transaction.
   *
   * @param toWrite gives the write, once its table's key is known
   * @param explain rewords an error for the kind of request that the action came from
   */
  public record Action(
      String tableName,
      Function<KeySchema, ItemWrite> toWrite,
      UnaryOperator<DynamoException> explain) {}

  private final ItemWriter writer;
  private final RequestTokens tokens;

  public Transactions(ItemWriter writer, RequestTokens tokens) {
    this.writer = writer;
    this.tokens = tokens;
  }

  public ObjectNode transactWrite(TransactWriteItemsRequest request, JsonNode json, Meter meter) {
    List<Action> actions =
        request.writes().stream()
            .map(w -> new Action(w.tableName(), key -> w, error -> error))
            .toList();
    List<Change> changes =
        write(actions, request.clientRequestToken(), json.path("TransactItems"), meter);
    return Change.report(Json.object(), request.reporting(), changes, meter);
  }

  public static ObjectNode transactGet(TransactGetItemsRequest request, View view, Meter meter) {
    List<Optional<Item>> items =
        read(
            request.gets(),
            get -> ItemReader.of(view.catalog(), meter, get.tableName(), get.key()),
            view,
            meter);
    ObjectNode reply = Json.object();
    ArrayNode responses = reply.putArray("Responses");
    for (int i = 0; i < items.size(); i++) {
      ObjectNode response = responses.addObject();
      Projection projection = request.gets().get(i).projection();
      items
          .get(i)
          .map(item -> ItemReader.render(item, projection))
          .filter(item -> !item.isEmpty())
          .ifPresent(item -> response.set("Item", item));
    }
    return request.returnConsumedCapacity().report(reply, meter.consumed());
  }

  /** Commits all the actions or none. A replay, known by its token and source, changes nothing. */
  public List<Change> write(
      List<Action> actions, @Nullable String token, JsonNode source, Meter meter) {
    meter.admitAsOne();
    try (RequestTokens.Claim claim = token == null ? null : tokens.claim(token, source)) {
      boolean replay = claim != null && claim.isReplay();
      List<Change> changes =
          writer.write(
              catalog -> targetsOf(actions, catalog, meter),
              (targets, commit) -> {
                if (replay) {
                  targets.forEach(target -> chargeReplay(target, commit.read(target), meter));
                  return List.of();
                }
                addAll(actions, targets, commit, meter);
                if (claim != null) {
                  claim.addTo(commit.batch());
                }
                commit.write(false);
                return commit.changes();
              });
      meter.consumed().forEach(consumed -> consumed.markTransactional(!replay));
      return changes;
    }
  }

  /** Reads one item for each action. */
  public static <A> List<Optional<Item>> read(
      List<A> actions, Function<A, ItemReader> find, View view, Meter meter) {
    meter.admitAsOne();
    List<ItemReader> readers = Cancellation.each(actions, find);
    if (ItemReader.anyShareAnItem(readers)) {
      throw sharedItem();
    }
    List<Optional<Item>> items =
        Cancellation.each(
            readers, r -> Optional.ofNullable(r.read(view.rows(), meter, true, COST_FACTOR)));
    checkSize(items.stream().flatMap(Optional::stream));
    meter.consumed().forEach(consumed -> consumed.markTransactional(false));
    return items;
  }

  private static List<Target> targetsOf(List<Action> actions, Catalog catalog, Meter meter) {
    List<Target> targets =
        Cancellation.each(
            actions,
            action -> {
              Table table = meter.table(catalog, action.tableName());
              return Target.of(table, action.toWrite().apply(table.key()));
            });
    if (Target.anyShareAnItem(targets)) {
      throw sharedItem();
    }
    return targets;
  }

  private static void addAll(
      List<Action> actions, List<Target> targets, Commit commit, Meter meter) {
    Iterator<Target> next = targets.iterator();
    List<Change> changes =
        Cancellation.each(
            actions,
            action -> {
              try {
                return commit.add(next.next(), meter, COST_FACTOR);
              } catch (DynamoException e) {
                throw action.explain().apply(e);
              }
            });
    checkSize(
        changes.stream()
            .filter(change -> !(change.target().write() instanceof ConditionCheck))
            .flatMap(change -> Stream.ofNullable(change.after())));
  }

  private static void chargeReplay(Target target, @Nullable Item item, Meter meter) {
    double units = COST_FACTOR * CapacityUnits.read(item == null ? 0 : item.size(), true);
    meter.charge(
        Access.READ, target.write().tableName(), target.table(), null, target.slot(), units);
  }

  private static void checkSize(Stream<Item> items) {
    long size = items.mapToLong(Item::size).sum();
    if (size > MAX_BYTES) {
      throw DynamoException.validation(
          "Transaction payload size cannot exceed 4MB. Payload Size: " + size);
    }
  }

  private static DynamoException sharedItem() {
    return DynamoException.validation(
        "Transaction request cannot include multiple operations on one item");
  }
}
