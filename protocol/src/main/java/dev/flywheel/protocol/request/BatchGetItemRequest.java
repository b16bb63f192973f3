package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** BatchGetItem, with its tables in request order. */
public record BatchGetItemRequest(
    List<TableReads> tables, ReturnConsumedCapacity returnConsumedCapacity) {
  private static final int MAX_KEYS = 100;

  /**
   * The reads of one table.
   *
   * @param keys distinct: a key spelled in two ways is allowed, and stands here once
   * @param json the table's entry in {@code RequestItems}
   */
  public record TableReads(
      String tableName,
      List<Item> keys,
      @Nullable Projection projection,
      boolean consistentRead,
      JsonNode json) {

    /** The client's entry narrowed to some keys, as {@code UnprocessedKeys} holds it. */
    public ObjectNode entryFor(List<Item> someKeys) {
      ObjectNode entry = Json.object().setAll((ObjectNode) json);
      ArrayNode list = entry.putArray("Keys");
      someKeys.forEach(key -> list.add(ValueJson.write(key)));
      return entry;
    }
  }

  public static BatchGetItemRequest parse(JsonNode json) {
    Parameters request = new Parameters(json);
    Map<String, Parameters> entries = request.structuresByKey("RequestItems");
    if (entries.isEmpty()) {
      throw DynamoException.validation("The requestItems parameter is required for BatchGetItem");
    }
    ReturnConsumedCapacity capacity = Reporting.capacity(request);
    request.tableNameKeys("RequestItems");
    List<TableReads> tables = new ArrayList<>();
    int count = 0;
    for (Map.Entry<String, Parameters> entry : entries.entrySet()) {
      entry.getValue().require("Keys");
      List<JsonNode> keys = entry.getValue().list("Keys", 1, Integer.MAX_VALUE);
      if (keys.size() > MAX_KEYS) {
        request.violate(
            "",
            "RequestItems." + entry.getKey() + ".member.Keys",
            "Member must have length less than or equal to " + MAX_KEYS);
      }
      request.check();
      count += keys.size();
      if (count > MAX_KEYS) {
        throw DynamoException.validation("Too many items requested for the BatchGetItem call");
      }
      tables.add(read(entry.getKey(), entry.getValue(), keys));
    }
    return new BatchGetItemRequest(tables, capacity);
  }

  public static DynamoException duplicateKeys() {
    return DynamoException.validation("Provided list of item keys contains duplicates");
  }

  private static TableReads read(String tableName, Parameters entry, List<JsonNode> spellings) {
    Projection projection = Expressions.onlyProjection(entry);
    List<Item> keys = spellings.stream().map(ValueJson::readItem).distinct().toList();
    if (keys.size() < spellings.size() && new HashSet<>(spellings).size() < spellings.size()) {
      throw duplicateKeys();
    }
    return new TableReads(
        tableName, keys, projection, entry.flag("ConsistentRead", false), entry.json());
  }
}
