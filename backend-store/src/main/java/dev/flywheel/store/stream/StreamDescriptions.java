package dev.flywheel.store.stream;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.protocol.table.TableNames;
import dev.flywheel.store.catalog.Arns;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.StreamDefinition;
import dev.flywheel.store.catalog.StreamDefinition.Shard;
import java.math.BigDecimal;
import java.util.List;

/** ListStreams and DescribeStream. */
public final class StreamDescriptions {
  private static final int PAGE = 100;

  private StreamDescriptions() {}

  public static ObjectNode list(Parameters request, Catalog catalog) {
    String table = request.has("TableName") ? request.tableName() : null;
    long limit = request.number("Limit", 1, PAGE, PAGE);
    String start = request.text("ExclusiveStartStreamArn", 37, 1024);
    request.check();
    if (start != null) {
      requireStreamArn(start);
    }
    List<StreamDefinition> streams =
        catalog.streams().tailMap(start == null ? "" : start, false).values().stream()
            .filter(
                s ->
                    table == null
                        || table.equals(s.tableName())
                        || table.equals(Arns.table(catalog.region(), s.tableName())))
            .limit(limit + 1)
            .toList();
    if (table != null && start == null && streams.isEmpty()) {
      catalog.requireNamed(table);
    }
    ObjectNode reply = Json.object();
    ArrayNode list = reply.putArray("Streams");
    streams.stream().limit(limit).forEach(stream -> identify(list.addObject(), stream));
    return streams.size() > limit
        ? reply.put("LastEvaluatedStreamArn", streams.get((int) limit - 1).arn())
        : reply;
  }

  public static ObjectNode describe(Parameters request, Catalog catalog) {
    String arn = request.requiredText("StreamArn", 37, 1024);
    long limit = request.number("Limit", 1, PAGE, PAGE);
    String start = request.text("ExclusiveStartShardId", 28, 65);
    Parameters filter = request.structure("ShardFilter");
    filter.oneOf("Type", "CHILD_SHARDS");
    if (request.has("ShardFilter")) {
      filter.require("Type");
    }
    String parent = request.has("ShardFilter") ? filter.requiredText("ShardId", 28, 65) : null;
    request.check();
    StreamDefinition stream = find(catalog, arn);
    List<Shard> shards =
        stream.shards().stream()
            .filter(s -> start == null || ShardNames.shardId(stream, s.id()).compareTo(start) > 0)
            .filter(
                s ->
                    parent == null
                        || (s.parent() != 0
                            && ShardNames.shardId(stream, s.parent()).equals(parent)))
            .limit(limit + 1)
            .toList();
    ObjectNode reply = Json.object();
    ObjectNode description =
        identify(reply.putObject("StreamDescription"), stream)
            .put("StreamStatus", stream.enabled() ? "ENABLED" : "DISABLED")
            .put("StreamViewType", stream.viewType().name())
            .put("CreationRequestDateTime", BigDecimal.valueOf(stream.createdAt(), 3));
    description.set("KeySchema", stream.key().toJson());
    ArrayNode list = description.putArray("Shards");
    shards.stream().limit(limit).forEach(shard -> describe(list.addObject(), stream, shard));
    if (shards.size() > limit) {
      description.put(
          "LastEvaluatedShardId", ShardNames.shardId(stream, shards.get((int) limit - 1).id()));
    }
    return reply;
  }

  static StreamDefinition find(Catalog catalog, String arn) {
    requireStreamArn(arn);
    StreamDefinition stream = catalog.streams().get(arn);
    if (stream == null) {
      throw new DynamoException(
          ErrorType.RESOURCE_NOT_FOUND,
          "Requested resource not found: Stream: " + arn + " not found");
    }
    return stream;
  }

  private static void requireStreamArn(String arn) {
    if (!TableNames.isArn(arn) || !arn.contains("/stream/")) {
      throw DynamoException.validation("Invalid StreamArn");
    }
  }

  private static ObjectNode identify(ObjectNode json, StreamDefinition stream) {
    return json.put("StreamArn", stream.arn())
        .put("StreamLabel", stream.label())
        .put("TableName", stream.tableName());
  }

  private static void describe(ObjectNode json, StreamDefinition stream, Shard shard) {
    json.put("ShardId", ShardNames.shardId(stream, shard.id()));
    if (shard.parent() != 0) {
      json.put("ParentShardId", ShardNames.shardId(stream, shard.parent()));
    }
    // No record has the starting number, so AT_ and AFTER_SEQUENCE_NUMBER both read them all.
    ObjectNode range =
        json.putObject("SequenceNumberRange")
            .put("StartingSequenceNumber", ShardNames.sequenceNumber(shard, shard.start()));
    if (!shard.open()) {
      range.put("EndingSequenceNumber", ShardNames.sequenceNumber(shard, shard.end()));
    }
  }
}
