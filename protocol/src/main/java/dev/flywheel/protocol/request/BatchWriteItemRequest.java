package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.value.ItemLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** BatchWriteItem: unconditional puts and deletes, in request order. */
public record BatchWriteItemRequest(List<ItemWrite> writes, Reporting reporting) {
  private static final int MAX_WRITES = 25;

  public static BatchWriteItemRequest parse(JsonNode json) {
    Parameters request = new Parameters(json);
    JsonNode tables = request.map("RequestItems");
    if (tables == null || tables.isEmpty()) {
      throw DynamoException.validation("The requestItems parameter is required for BatchWriteItem");
    }
    Reporting reporting = Reporting.read(request);
    request.tableNameKeys("RequestItems");
    List<ItemWrite> writes = new ArrayList<>();
    for (Map.Entry<String, JsonNode> table : tables.properties()) {
      JsonNode entries = table.getValue();
      if (!entries.isArray() && !entries.isNull()) {
        throw DynamoException.unexpectedValue("a list");
      }
      if (entries.isEmpty() || entries.size() > MAX_WRITES) {
        request.violate(
            "'{" + table.getKey() + "=" + Parameters.quote(entries) + "}' ",
            "requestItems",
            "Map value must satisfy constraint: [Member must have length less than or equal to 25, Member must have length greater than or equal to 1]");
      }
      request.check();
      if (writes.size() + entries.size() > MAX_WRITES) {
        throw DynamoException.validation("Too many items requested for the BatchWriteItem call");
      }
      entries.forEach(entry -> writes.add(read(table.getKey(), new Parameters(entry))));
    }
    return new BatchWriteItemRequest(writes, reporting);
  }

  private static ItemWrite read(String tableName, Parameters entry) {
    boolean isPut = entry.has("PutRequest");
    if (isPut == entry.has("DeleteRequest")) {
      throw DynamoException.validation(
          "Supplied AttributeValue has more than one datatypes set, must contain exactly one of the supported datatypes");
    }
    Parameters write = entry.structure(isPut ? "PutRequest" : "DeleteRequest");
    write.require(isPut ? "Item" : "Key");
    write.check();
    return isPut
        ? new PutItemRequest(
            tableName, ItemLimits.check(write.item("Item")), Condition.always(), WriteOptions.NONE)
        : new DeleteItemRequest(
            tableName, write.item("Key"), Condition.always(), WriteOptions.NONE);
  }
}
