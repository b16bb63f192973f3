package dev.flywheel.tools.client;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.client.ScratchTable.Feature;
import java.util.Set;

/** The CreateTable request for a {@link ScratchTable}. */
final class ScratchDefinition {
  private ScratchDefinition() {}

  static ObjectNode of(Requests requests, Set<Feature> features) {
    ObjectNode table = requests.onTable().put("BillingMode", "PAY_PER_REQUEST");
    define(table, Requests.PARTITION, "S");
    define(table, Requests.SORT, "N");
    table.set("KeySchema", keySchema(Requests.PARTITION, Requests.SORT));
    if (features.contains(Feature.GLOBAL_INDEX) || features.contains(Feature.SCORE_INDEX)) {
      define(table, Requests.GLOBAL, "S");
    }
    if (features.contains(Feature.GLOBAL_INDEX)) {
      addGlobal(table, index(Requests.GLOBAL, keySchema(Requests.GLOBAL, Requests.SORT)));
    }
    if (features.contains(Feature.SCORE_INDEX)) {
      define(table, Requests.SCORE, "N");
      addGlobal(table, index(Requests.BY_SCORE, keySchema(Requests.GLOBAL, Requests.SCORE)));
    }
    if (features.contains(Feature.UNSORTED_INDEX)) {
      define(table, Requests.UNSORTED, "S");
      ObjectNode index = index(Requests.UNSORTED, keySchema(Requests.UNSORTED));
      index
          .putObject("Projection")
          .put("ProjectionType", "INCLUDE")
          .putArray("NonKeyAttributes")
          .add(Requests.VERSION);
      addGlobal(table, index);
    }
    if (features.contains(Feature.LOCAL_INDEX)) {
      define(table, Requests.LOCAL, "S");
      table
          .putArray("LocalSecondaryIndexes")
          .add(index(Requests.LOCAL, keySchema(Requests.PARTITION, Requests.LOCAL)));
    }
    if (features.contains(Feature.STREAM)) {
      table
          .putObject("StreamSpecification")
          .put("StreamEnabled", true)
          .put("StreamViewType", "NEW_AND_OLD_IMAGES");
    }
    return table;
  }

  private static void define(ObjectNode table, String attribute, String type) {
    table
        .withArrayProperty("AttributeDefinitions")
        .addObject()
        .put("AttributeName", attribute)
        .put("AttributeType", type);
  }

  private static ObjectNode index(String name, ArrayNode keySchema) {
    ObjectNode index = Json.object().put("IndexName", name);
    index.putObject("Projection").put("ProjectionType", "ALL");
    return index.set("KeySchema", keySchema);
  }

  private static void addGlobal(ObjectNode table, ObjectNode index) {
    table.withArrayProperty("GlobalSecondaryIndexes").add(index);
  }

  private static ArrayNode keySchema(String partition) {
    ArrayNode schema = Json.array();
    schema.addObject().put("AttributeName", partition).put("KeyType", "HASH");
    return schema;
  }

  private static ArrayNode keySchema(String partition, String sort) {
    ArrayNode schema = keySchema(partition);
    schema.addObject().put("AttributeName", sort).put("KeyType", "RANGE");
    return schema;
  }
}
