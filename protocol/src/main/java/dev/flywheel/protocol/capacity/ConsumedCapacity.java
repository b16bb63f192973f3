package dev.flywheel.protocol.capacity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one request consumed on one table and its indexes. It starts at zero. */
public final class ConsumedCapacity {
  private final String tableName;
  private final Map<String, Double> local = new TreeMap<>();
  private final Map<String, Double> global = new TreeMap<>();
  private double table;
  private @Nullable String kindField;

  public ConsumedCapacity(String tableName) {
    this.tableName = tableName;
  }

  public void addTable(double units) {
    table += units;
  }

  public void addIndex(String indexName, boolean isGlobal, double units) {
    (isGlobal ? global : local).merge(indexName, units, Double::sum);
  }

  /** Adds a backend's {@code ConsumedCapacity} object. Without details it counts as the table's. */
  public void add(JsonNode reported) {
    table += units(reported);
    for (boolean isGlobal : new boolean[] {false, true}) {
      for (Map.Entry<String, JsonNode> index :
          reported
              .path(isGlobal ? "GlobalSecondaryIndexes" : "LocalSecondaryIndexes")
              .properties()) {
        addIndex(index.getKey(), isGlobal, units(index.getValue()));
        table -= units(index.getValue());
      }
    }
  }

  /** The total in a {@code ConsumedCapacity} object. */
  public static double units(JsonNode reported) {
    return reported.path("CapacityUnits").asDouble();
  }

  /** Transactions repeat each figure as read or write units. */
  public void markTransactional(boolean write) {
    kindField = write ? "WriteCapacityUnits" : "ReadCapacityUnits";
  }

  /** The {@code ConsumedCapacity} object. */
  public ObjectNode toJson(ReturnConsumedCapacity detail) {
    double total = table + sum(local) + sum(global);
    ObjectNode json = put(Json.object().put("TableName", tableName), total);
    if (detail == ReturnConsumedCapacity.INDEXES) {
      put(json.putObject("Table"), table);
      local.forEach((name, units) -> put(index(json, "LocalSecondaryIndexes", name), units));
      global.forEach((name, units) -> put(index(json, "GlobalSecondaryIndexes", name), units));
    }
    return json;
  }

  private ObjectNode put(ObjectNode json, double units) {
    json.put("CapacityUnits", units);
    return kindField == null ? json : json.put(kindField, units);
  }

  private static ObjectNode index(ObjectNode json, String group, String name) {
    return json.withObjectProperty(group).putObject(name);
  }

  private static double sum(Map<String, Double> indexes) {
    return indexes.values().stream().mapToDouble(Double::doubleValue).sum();
  }
}
