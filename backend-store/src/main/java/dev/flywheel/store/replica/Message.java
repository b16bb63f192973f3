package dev.flywheel.store.replica;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.store.catalog.Replication;
import dev.flywheel.store.catalog.Version;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What one replica sends another.
 *
 * @param source the id of the sender's table, which tells it from an earlier replica in its region
 * @param create the CreateTable request that makes such a table
 * @param after the cursor that the sender thinks the receiver has; null to ask for it
 * @param through the cursor to store with these writes
 */
record Message(
    String from,
    String to,
    String source,
    String group,
    SortedMap<String, Replication.Member> members,
    SortedMap<String, Version> settings,
    ObjectNode create,
    @Nullable String timeToLive,
    @Nullable String after,
    String through,
    List<Write> writes) {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .build();

  /** An item as it is now, or its key alone if it has been deleted. */
  record Write(Version version, boolean deleted, ObjectNode item) {}

  /**
   * The receiver's reply.
   *
   * @param cursor how far it has come now; empty if it has had nothing from this sender
   */
  record Answer(String cursor, SortedMap<String, Replication.Member> members) {}

  String table() {
    return create.path("TableName").asText();
  }

  static ObjectNode toJson(Object messageOrAnswer) {
    return MAPPER.valueToTree(messageOrAnswer);
  }

  /** Throws {@link DynamoException} unless the JSON is whole. */
  static <T> T read(JsonNode json, Class<T> type) {
    try {
      requireNoNulls(json.path("members"));
      for (String field :
          List.of(
              "from",
              "to",
              "source",
              "group",
              "settings",
              "create",
              "through",
              "writes",
              "cursor")) {
        if (json.path(field).isNull()) {
          throw new IllegalArgumentException();
        }
      }
      requireNoNulls(json.path("settings"));
      requireNoNulls(json.path("writes"));
      return MAPPER.convertValue(json, type);
    } catch (IllegalArgumentException malformed) {
      throw DynamoException.validation(
          "This is not a message of this version of Flywheel's replication");
    }
  }

  private static void requireNoNulls(JsonNode json) {
    if (json.isNull()) {
      throw new IllegalArgumentException();
    }
    json.forEachEntry(
        (name, value) -> {
          if (!name.equals("tableClass") && !name.equals("item")) {
            requireNoNulls(value);
          }
        });
    if (json.isArray()) {
      json.forEach(Message::requireNoNulls);
    }
  }
}
