package dev.flywheel.cache.fill;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.stats.Shape;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.capacity.ConsumedCapacity;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.table.TableNames;
import dev.flywheel.protocol.table.TableSchema;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the backend was asked on one client's behalf, for that client's reply. */
public final class Spending {
  private final Caller caller;
  private final Shape shape;
  private final ReturnConsumedCapacity detail;

  // Guarded by this.
  private final List<Reported> reported = new ArrayList<>(1);
  private String requestId = "";

  private record Reported(String tableName, JsonNode capacity) {}

  public Spending(Caller caller, ReturnConsumedCapacity detail, Shape shape) {
    this.shape = shape;
    this.caller = caller;
    this.detail = detail;
  }

  /** Makes a fill's request. It always asks what it cost, which the savings are net of. */
  public Request request(Operation operation, ObjectNode parameters) {
    parameters.put(
        "ReturnConsumedCapacity", detail == ReturnConsumedCapacity.INDEXES ? "INDEXES" : "TOTAL");
    return Request.of(operation, parameters).from(caller);
  }

  public Caller caller() {
    return caller;
  }

  /** How much the client wants to know of it. */
  public ReturnConsumedCapacity detail() {
    return detail;
  }

  /**
   * Notes a fill's successful reply.
   *
   * @param estimate what it cost, in half units, if the reply does not say
   * @return what it cost, in half units
   */
  public int add(CachedTable table, Reply reply, int estimate) {
    List<JsonNode> capacities = reply.result().capacities();
    int halfUnits =
        capacities.isEmpty() ? estimate : (int) (2 * ConsumedCapacity.units(capacities.get(0)));
    table.stats().of(shape).spent(halfUnits);
    add(reply);
    return halfUnits;
  }

  /** Notes the successful reply to a read that the client would have sent itself. */
  public synchronized void add(Reply reply) {
    for (JsonNode capacity : reply.result().capacities()) {
      reported.add(new Reported(TableNames.nameIn(capacity.path("TableName").asText()), capacity));
    }
    requestId = reply.requestId();
  }

  /** That of the last reply. Empty for a hit. */
  public synchronized String requestId() {
    return requestId;
  }

  /** The {@code ConsumedCapacity} for one table. A hit has the fields of a miss, with zeros. */
  public synchronized JsonNode report(String tableName, TableSchema.@Nullable Index index) {
    ConsumedCapacity consumed = new ConsumedCapacity(tableName);
    if (index != null) {
      consumed.addIndex(index.name(), index.global(), 0);
    }
    String name = TableNames.nameIn(tableName);
    reported.stream()
        .filter(one -> one.tableName.equals(name) || one.tableName.isEmpty())
        .forEach(one -> consumed.add(one.capacity));
    return consumed.toJson(detail);
  }
}
