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
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** GetShardIterator and GetRecords. An iterator holds all its state, so it outlives a restart. */
public final class ShardReader {
  private static final long ITERATOR_LIFETIME = Duration.ofMinutes(15).toMillis();
  private static final int MAX_RECORDS = 1000;
  private static final int MAX_BYTES = 1024 * 1024;
  private static final Pattern ITERATOR =
      Pattern.compile("([^|]++)\\|([0-9]{1,4})\\|([0-9]{1,16})\\|([0-9]{1,16})");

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
            if (position > stream.lastPosition(view.rows(), shard)) {
              throw ShardNames.notInShard();
            }
            yield type == IteratorType.AT_SEQUENCE_NUMBER
                ? Math.max(shard.start(), position - 1)
                : position;
          }
        };
    if (after < shard.trimmed()) {
      throw trimmed();
    }
    return Json.object().put("ShardIterator", spell(stream, shard, after, now));
  }

  public static ObjectNode records(Parameters request, View view, long now, Meter meter) {
    Matcher iterator = ITERATOR.matcher(request.requiredText("ShardIterator", 1, 2048));
    long limit = request.number("Limit", 1, MAX_RECORDS, MAX_RECORDS);
    request.check();
    if (!iterator.matches()) {
      throw DynamoException.validation("Invalid ShardIterator");
    }
    if (now - Long.parseLong(iterator.group(4)) > ITERATOR_LIFETIME) {
      throw new DynamoException(
          ErrorType.EXPIRED_ITERATOR, "Iterator expired. An iterator lasts for 15 minutes.");
    }
    StreamDefinition stream = StreamDescriptions.find(view.catalog(), iterator.group(1));
    Shard shard = stream.shard(Integer.parseInt(iterator.group(2)));
    long after = Long.parseLong(iterator.group(3));
    if (shard == null || after < shard.trimmed()) {
      throw trimmed();
    }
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
        ? reply.put("NextShardIterator", spell(stream, shard, reached, now))
        : reply;
  }

  private static long timestamp(Parameters request) {
    JsonNode seconds = request.json().path("Timestamp");
    if (!seconds.isNumber()) {
      throw DynamoException.validation("A Timestamp is required by AT_TIMESTAMP");
    }
    return Math.round(seconds.doubleValue() * 1000);
  }

  private static String spell(StreamDefinition stream, Shard shard, long after, long now) {
    return stream.arn() + "|" + shard.id() + "|" + after + "|" + now;
  }

  private static DynamoException trimmed() {
    return new DynamoException(
        ErrorType.TRIMMED_DATA_ACCESS,
        "The operation attempted to read past the oldest stream record in a shard.");
  }
}
