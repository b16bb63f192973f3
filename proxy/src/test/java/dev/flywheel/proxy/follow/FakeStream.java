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
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** A stream, on a timeline that the test moves. */
final class FakeStream extends SimulatedTimeline implements Backend {
  /** What DescribeStream does with a {@code ShardFilter}. */
  enum Filter {
    HONOURED,
    IGNORED,
    REFUSED
  }

  record Call(long at, Operation operation, JsonNode request) {}

  private static final class Shard {
    final List<String> keys = new ArrayList<>();
    String parent;
    boolean closed;
  }

  final List<Call> calls = new ArrayList<>();
  Filter filter = Filter.HONOURED;
  String status = "ENABLED";
  int shardsPerPage = 100;

  /** How many empty pages an iterator gives first, unless it was made at its shard's end. */
  int emptyPages;

  /** The error that GetRecords gives, if any. */
  ErrorType failure;

  /** The error that DescribeStream gives, if any. */
  ErrorType listingFailure;

  private final TreeMap<String, Shard> shards = new TreeMap<>();

  void open(String id, String parent) {
    Shard shard = new Shard();
    shard.parent = parent;
    shards.put(id, shard);
  }

  void close(String shard) {
    shards.get(shard).closed = true;
  }

  void write(String shard, String key) {
    shards.get(shard).keys.add(key);
  }

  /** Goes back to when the shard was open and empty, and had no children. */
  void restore(String shard) {
    shards.values().removeIf(other -> shard.equals(other.parent));
    open(shard, shards.get(shard).parent);
  }

  /** The most calls that pass the test within any one second. */
  int mostInASecond(Predicate<Call> test) {
    List<Call> matching = calls.stream().filter(test).toList();
    int most = 0;
    for (int first = 0, last = 0; last < matching.size(); last++) {
      while (matching.get(last).at() - matching.get(first).at()
          >= Duration.ofSeconds(1).toNanos()) {
        first++;
      }
      most = Math.max(most, last - first + 1);
    }
    return most;
  }

  @Override
  public CompletableFuture<Reply> handle(Request request) {
    JsonNode json = request.json();
    calls.add(new Call(nanos(), request.operation(), json));
    return CompletableFuture.completedFuture(
        switch (request.operation()) {
          case DESCRIBE_STREAM -> describe(json);
          case GET_SHARD_ITERATOR -> iterator(json);
          default -> records(json.path("ShardIterator").asText().split(":", 3));
        });
  }

  private Reply describe(JsonNode request) {
    String parent =
        filter == Filter.IGNORED ? null : request.at("/ShardFilter/ShardId").textValue();
    if (listingFailure != null) {
      return Reply.error(listingFailure, "from the test");
    } else if (parent != null && filter == Filter.REFUSED) {
      return Reply.error(ErrorType.VALIDATION, "Unknown parameter ShardFilter");
    }
    List<String> ids =
        shards.tailMap(request.path("ExclusiveStartShardId").asText(), false).keySet().stream()
            .filter(id -> parent == null || parent.equals(shards.get(id).parent))
            .limit(shardsPerPage + 1L)
            .toList();
    ObjectNode reply = Json.object();
    ObjectNode stream = reply.putObject("StreamDescription").put("StreamStatus", status);
    ArrayNode page = stream.putArray("Shards");
    for (String id : ids.subList(0, Math.min(ids.size(), shardsPerPage))) {
      page.addObject()
          .put("ShardId", id)
          .put("ParentShardId", shards.get(id).parent)
          .putObject("SequenceNumberRange")
          .put("EndingSequenceNumber", shards.get(id).closed ? "9" : null);
    }
    if (ids.size() > shardsPerPage) {
      stream.put("LastEvaluatedShardId", ids.get(shardsPerPage - 1));
    }
    return Reply.ok(reply);
  }

  private Reply iterator(JsonNode json) {
    String id = json.path("ShardId").asText();
    if (!shards.containsKey(id)) {
      return Reply.error(ErrorType.RESOURCE_NOT_FOUND, "No such shard");
    }
    String place =
        switch (json.path("ShardIteratorType").asText()) {
          case "LATEST" -> shards.get(id).keys.size() + ":0";
          case "TRIM_HORIZON" -> "0:" + emptyPages;
          default -> (json.path("SequenceNumber").asInt() + 1) + ":" + emptyPages;
        };
    return Reply.ok(Json.object().put("ShardIterator", id + ":" + place));
  }

  /** An iterator is a shard, a position in it, and the empty pages still to come. */
  private Reply records(String[] iterator) {
    Shard shard = shards.get(iterator[0]);
    int position = Integer.parseInt(iterator[1]);
    int empty = Integer.parseInt(iterator[2]);
    if (failure != null) {
      return Reply.error(failure, "from the test");
    } else if (shard == null || position > shard.keys.size()) {
      return Reply.error(ErrorType.VALIDATION, "The iterator lies past its shard's end");
    }
    ObjectNode reply = Json.object();
    ArrayNode records = reply.putArray("Records");
    if (empty > 0) {
      return Reply.ok(
          reply.put("NextShardIterator", iterator[0] + ":" + position + ":" + (empty - 1)));
    }
    for (int i = position; i < shard.keys.size(); i++) {
      ObjectNode change = records.addObject().put("eventName", "MODIFY").putObject("dynamodb");
      change.put("SequenceNumber", "" + i);
      change.putObject("Keys").putObject("pk").put("S", shard.keys.get(i));
    }
    String next = shard.closed ? null : iterator[0] + ":" + shard.keys.size() + ":0";
    return Reply.ok(reply.put("NextShardIterator", next));
  }
}
