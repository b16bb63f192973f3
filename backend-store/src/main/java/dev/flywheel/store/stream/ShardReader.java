package dev.flywheel.store.stream;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.catalog.StreamDefinition;
import dev.flywheel.store.catalog.StreamDefinition.Shard;
import dev.flywheel.store.catalog.View;

/** GetShardIterator and GetRecords. */
public final class ShardReader {
  private static final int MAX_RECORDS = 1000;
  private static final int MAX_BYTES = 1024 * 1024;

  private enum IteratorType {
    TRIM_HORIZON,
    LATEST,
    AT_SEQUENCE_NUMBER,
    AFTER_SEQUENCE_NUMBER,
    AT_TIMESTAMP
  }

  private ShardReader() {}

  public static ObjectNode iterator(Parameters request, View view, long now) {
    String arn = request.requiredText("StreamArn", 37, 1024);
    String shardId = request.requiredText("ShardId", 28, 65);
    request.require("ShardIteratorType");
    IteratorType type = request.choice("ShardIteratorType", IteratorType.LATEST);
    String sequenceNumber = request.text("SequenceNumber", 21, 40);
    request.check();
    if ((sequenceNumber != null) != type.name().endsWith("SEQUENCE_NUMBER")) {
      throw DynamoException.validation(
          "A SequenceNumber is required by AT_SEQUENCE_NUMBER and AFTER_SEQUENCE_NUMBER, and allowed by no other ShardIteratorType");
    }
    StreamDefinition stream = StreamDescriptions.find(view.catalog(), arn);
    Shard shard =
        stream.shards().stream()
            .filter(candidate -> ShardNames.shardId(stream, candidate.id()).equals(shardId))
            .findFirst()
            .orElseThrow(
                () ->
                    new DynamoException(
                        ErrorType.RESOURCE_NOT_FOUND,
                        "Requested resource not found: Shard does not exist"));
    long after =
        switch (type) {
          case TRIM_HORIZON -> shard.trimmed();
          case LATEST -> stream.lastPosition(view.rows(), shard);
          case AT_TIMESTAMP ->
              StreamRecord.positionBefore(view.rows(), stream, shard, timestamp(request));
          case AT_SEQUENCE_NUMBER, AFTER_SEQUENCE_NUMBER -> {
            long position = ShardNames.positionOf(shard, requireNonNull(sequenceNumber));
            if (position < shard.start() || position > stream.lastPosition(view.rows(), shard)) {
              throw lost();
            }
            yield type == IteratorType.AT_SEQUENCE_NUMBER
                ? Math.max(shard.start(), position - 1)
                : position;
          }
        };
    if (after < shard.trimmed()) {
      throw trimmed();
    }
    return Json.object()
        .put("ShardIterator", ShardIterator.issue(view.rows(), stream, shard, after, now).text());
  }

  public static ObjectNode records(Parameters request, View view, long now, Meter meter) {
    String text = request.requiredText("ShardIterator", 1, 2048);
    long limit = request.number("Limit", 1, MAX_RECORDS, MAX_RECORDS);
    request.check();
    ShardIterator iterator = ShardIterator.parse(text);
    StreamDefinition stream = StreamDescriptions.find(view.catalog(), iterator.streamArn());
    Shard shard = shardToRead(iterator, stream, view, now);
    long after = iterator.after();
    ObjectNode reply = Json.object();
    ArrayNode records = reply.putArray("Records");
    int[] bytes = {0};
    view.rows()
        .scan(
            stream.recordsAfter(shard.id(), after),
            true,
            (key, value) -> {
              StreamRecord record = StreamRecord.decode(value);
              bytes[0] += record.size();
              if (bytes[0] > MAX_BYTES && !records.isEmpty()) {
                return false;
              }
              if (!meter.holdInPage(record.oldImage(), !records.isEmpty())
                  || !meter.holdInPage(record.newImage(), !records.isEmpty())) {
                return false;
              }
              records.add(
                  record.toJson(
                      stream, ShardNames.sequenceNumber(shard, StreamDefinition.positionIn(key))));
              return records.size() < limit;
            });
    long reached = after + records.size();
    return shard.open() || reached < shard.end()
        ? reply.put(
            "NextShardIterator",
            ShardIterator.issue(view.rows(), stream, shard, reached, now).text())
        : reply;
  }

  private static Shard shardToRead(
      ShardIterator iterator, StreamDefinition stream, View view, long now) {
    Shard shard = stream.shard(iterator.shardId());
    // Checked before expiry: a reader renews an iterator by sequence number, which has no checksum.
    if (shard != null && iterator.followsLostRecord(view.rows(), stream, shard)) {
      throw lost();
    }
    if (iterator.isExpired(now)) {
      throw new DynamoException(
          ErrorType.EXPIRED_ITERATOR, "Iterator expired. An iterator lasts for 15 minutes.");
    }
    if (shard == null || iterator.after() < shard.trimmed()) {
      throw trimmed();
    }
    return shard;
  }

  private static long timestamp(Parameters request) {
    JsonNode seconds = request.json().path("Timestamp");
    if (!seconds.isNumber()) {
      throw DynamoException.validation("A Timestamp is required by AT_TIMESTAMP");
    }
    return Math.round(seconds.doubleValue() * 1000);
  }

  /** Has the type of {@link #trimmed}, the one error that readers take to mean a gap. */
  private static DynamoException lost() {
    return new DynamoException(
        ErrorType.TRIMMED_DATA_ACCESS,
        "The shard does not hold the record at this position. The store may have been restarted on an older copy of its data.");
  }

  private static DynamoException trimmed() {
    return new DynamoException(
        ErrorType.TRIMMED_DATA_ACCESS,
        "The operation attempted to read past the oldest stream record in a shard.");
  }
}
