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
    if (features.contains(Feature.GLOBAL_INDEX)) {
      define(table, Requests.GLOBAL, "S");
      table
          .putArray("GlobalSecondaryIndexes")
          .add(index(Requests.GLOBAL, keySchema(Requests.GLOBAL, Requests.SORT)));
    }
    if (features.contains(Feature.LOCAL_INDEX)) {
      define(table, Requests.LOCAL, "N");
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

  private static ArrayNode keySchema(String partition, String sort) {
    ArrayNode schema = Json.array();
    schema.addObject().put("AttributeName", partition).put("KeyType", "HASH");
    schema.addObject().put("AttributeName", sort).put("KeyType", "RANGE");
    return schema;
  }
}
