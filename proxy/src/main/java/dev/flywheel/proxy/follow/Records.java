package dev.flywheel.proxy.follow;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.ItemChange.Image;
import dev.flywheel.protocol.value.ValueJson;

/** Reads stream records of any view type. */
final class Records {
  private Records() {}

  /** Throws {@code DynamoException} if the record cannot be read. */
  static ItemChange change(String table, JsonNode record) {
    String event = record.path("eventName").asText();
    JsonNode change = record.path("dynamodb");
    return new ItemChange(
        table,
        ValueJson.readItem(change.path("Keys")),
        event.equals("REMOVE") ? Image.ABSENT : image(change.path("NewImage")));
  }

  private static Image image(JsonNode json) {
    return json.isObject() ? Image.of(ValueJson.readItem(json)) : Image.UNKNOWN;
  }
}
