package dev.flywheel.proxy.follow;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** A stream that lists one shard a page, on a timeline that the test moves. */
final class FakeStream extends SimulatedTimeline implements Backend {
  final List<Operation> calls = new ArrayList<>();

  /** The error that GetRecords gives, if any. */
  ErrorType failure;

  private final TreeMap<String, List<String>> shards = new TreeMap<>();
  private final Map<String, String> parents = new HashMap<>();
  private final Set<String> closed = new HashSet<>();

  void open(String shard, String parent) {
    shards.put(shard, new ArrayList<>());
    parents.put(shard, parent);
  }

  void close(String shard) {
    closed.add(shard);
  }

  void write(String shard, String key) {
    shards.get(shard).add(key);
  }

  @Override
  public CompletableFuture<Reply> handle(Request request) {
    calls.add(request.operation());
    JsonNode json = request.json();
    return CompletableFuture.completedFuture(
        switch (request.operation()) {
          case DESCRIBE_STREAM -> describe(json.path("ExclusiveStartShardId").asText());
          case GET_SHARD_ITERATOR -> iterator(json);
          default -> records(json.path("ShardIterator").asText().split(":", 2));
        });
  }

  private Reply describe(String after) {
    ObjectNode reply = Json.object();
    ObjectNode stream = reply.putObject("StreamDescription");
    String id = shards.higherKey(after);
    ObjectNode shard = stream.putArray("Shards").addObject();
    shard.put("ShardId", id).put("ParentShardId", parents.get(id));
    shard
        .putObject("SequenceNumberRange")
        .put("EndingSequenceNumber", closed.contains(id) ? "9" : null);
    stream.put("LastEvaluatedShardId", id.equals(shards.lastKey()) ? null : id);
    return Reply.ok(reply);
  }

  private Reply iterator(JsonNode json) {
    String shard = json.path("ShardId").asText();
    int position =
        switch (json.path("ShardIteratorType").asText()) {
          case "LATEST" -> shards.get(shard).size();
          case "TRIM_HORIZON" -> 0;
          default -> json.path("SequenceNumber").asInt() + 1;
        };
    return Reply.ok(Json.object().put("ShardIterator", shard + ":" + position));
  }

  private Reply records(String[] iterator) {
    if (failure != null) {
      return Reply.error(failure, "from the test");
    }
    List<String> keys = shards.get(iterator[0]);
    ObjectNode reply = Json.object();
    ArrayNode records = reply.putArray("Records");
    for (int i = Integer.parseInt(iterator[1]); i < keys.size(); i++) {
      ObjectNode change = records.addObject().put("eventName", "MODIFY").putObject("dynamodb");
      change.put("SequenceNumber", "" + i).putObject("Keys").putObject("pk").put("S", keys.get(i));
    }
    String next = closed.contains(iterator[0]) ? null : iterator[0] + ":" + keys.size();
    return Reply.ok(reply.put("NextShardIterator", next));
  }
}
