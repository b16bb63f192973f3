package dev.flywheel.cache.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.flywheel.cache.entry.Bodies;
import dev.flywheel.cache.entry.Entry;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.capacity.ConsumedCapacity;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.BatchGetItemRequest.TableReads;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Assembles a BatchGetItem reply. */
final class BatchReply {
  private static final int MAX_BYTES = 16 << 20;

  private final ObjectNode json = Json.object();
  private final ObjectNode responses = json.putObject("Responses");
  private final ObjectNode unprocessed = json.putObject("UnprocessedKeys");
  private long bytes;
  private boolean empty = true;

  /** Adds one key's answer. A key without one, or past the size limit, is left unprocessed. */
  void add(TableReads reads, Item key, @Nullable Entry entry) {
    ArrayNode items = responses.withArrayProperty(reads.tableName());
    bytes += entry == null ? 0 : entry.body().length;
    if (entry == null || (bytes > MAX_BYTES && !empty)) {
      // Built from the client's entry: the fill's has our ConsistentRead and not its projection.
      unprocessed.putIfAbsent(reads.tableName(), reads.entryFor(List.of()));
      unprocessed
          .withObjectProperty(reads.tableName())
          .withArrayProperty("Keys")
          .add(ValueJson.write(key));
      return;
    }
    empty = false;
    if (reads.projection() == null) {
      String item = Bodies.itemTextIn(entry.body());
      if (item != null) {
        items.addRawValue(new RawValue(item));
      }
    } else {
      JsonNode item = Bodies.itemIn(entry.body(), reads.projection());
      if (item != null) {
        items.add(item);
      }
    }
  }

  /** Adds the backend's answer for a table that was not looked up. It is missing if none came. */
  void pass(TableReads reads, JsonNode fetched) {
    String table = reads.tableName();
    fetched.path("Responses").path(table).forEach(responses.withArrayProperty(table)::add);
    JsonNode left =
        fetched.isMissingNode() ? reads.json() : fetched.path("UnprocessedKeys").get(table);
    if (left != null) {
      unprocessed.set(table, left);
    }
  }

  /** Whether no key was answered from an entry. */
  boolean isEmpty() {
    return empty;
  }

  Reply finish(ReturnConsumedCapacity asked, JsonNode fetched) {
    if (asked != ReturnConsumedCapacity.NONE) {
      Map<String, JsonNode> consumed = new HashMap<>();
      fetched.path("ConsumedCapacity").forEach(c -> consumed.put(c.path("TableName").asText(), c));
      ArrayNode figures = json.putArray("ConsumedCapacity");
      for (Map.Entry<String, JsonNode> table : responses.properties()) {
        String name = table.getKey();
        figures.add(consumed.getOrDefault(name, new ConsumedCapacity(name).toJson(asked)));
      }
    }
    return Reply.ok(json);
  }
}
