package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.value.Item;
import org.jspecify.annotations.Nullable;

/** GetItem, or one read of a transaction. */
public record GetItemRequest(
    String tableName,
    Item key,
    @Nullable Projection projection,
    boolean consistentRead,
    ReturnConsumedCapacity returnConsumedCapacity) {

  public static GetItemRequest parse(JsonNode json) {
    return read(new Parameters(json));
  }

  static GetItemRequest read(Parameters request) {
    String tableName = request.tableName();
    ReturnConsumedCapacity capacity = Reporting.capacity(request);
    request.require("Key");
    boolean consistent = request.flag("ConsistentRead", false);
    Projection projection = Expressions.onlyProjection(request);
    return new GetItemRequest(tableName, request.item("Key"), projection, consistent, capacity);
  }
}
