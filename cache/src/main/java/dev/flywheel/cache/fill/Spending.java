package dev.flywheel.cache.fill;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.concurrent.GuardedBy;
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
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What the backend was asked on one client's behalf, for that client's reply. */
public final class Spending {
  /** Beyond a fill and one more call, for changed items or as the client's own: five in all. */
  private static final int EXTRA_CALLS = 3;

  /** A call that took longer than this to fail is not made again. */
  private static final long QUICK_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Caller caller;
  private final Shape shape;
  private final ReturnConsumedCapacity detail;

  @GuardedBy("this")
  private final List<Reported> reported = new ArrayList<>(1);

  @GuardedBy("this")
  private String requestId = "";

  @GuardedBy("this")
  private int extraCalls;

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
   * @param halfUnits what it would cost if it were eventually consistent, unless the reply says
   * @return the same, as far as is known now
   */
  public int add(CachedTable table, Reply reply, boolean strong, int halfUnits) {
    int factor = strong ? 2 : 1;
    List<JsonNode> capacities = reply.result().capacities();
    int spent =
        capacities.isEmpty()
            ? factor * halfUnits
            : (int) (2 * ConsumedCapacity.units(capacities.get(0)));
    table.stats().of(shape).spent(spent);
    add(reply);
    return Math.max(1, spent / factor);
  }

  /** Counts a call beyond those two, and says whether it may be made. */
  public synchronized boolean takeExtraCall() {
    return extraCalls++ < EXTRA_CALLS;
  }

  /** The same for repeating a call that took so long to fail. */
  public boolean takeRetry(long failedAfterNanos) {
    return failedAfterNanos < QUICK_NANOS && takeExtraCall();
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
