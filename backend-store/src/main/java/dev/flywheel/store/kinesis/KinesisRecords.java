package dev.flywheel.store.kinesis;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.store.catalog.Stamps;
import dev.flywheel.store.disk.RowKey;
import dev.flywheel.store.log.ChangeQueue;
import dev.flywheel.store.stream.StreamRecord;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.kinesis.model.PutRecordsRequestEntry;

/** A change as DynamoDB puts it into Kinesis. */
final class KinesisRecords {
  private KinesisRecords() {}

  /** Takes a row of the destination's queue. A record that is sent again has the same id. */
  static PutRecordsRequestEntry of(
      Destination destination, String region, byte[] key, byte[] value) {
    StreamRecord record = StreamRecord.decode(value);
    ObjectNode json =
        Json.object()
            .put("awsRegion", region)
            .put("eventID", UUID.nameUUIDFromBytes(key).toString())
            .put("eventName", record.eventName())
            .putNull("userIdentity")
            .put("recordFormat", "application/json")
            .put("tableName", destination.table())
            .put("eventSource", "aws:dynamodb");
    if (record.byService()) {
      json.putObject("userIdentity")
          .put("type", "Service")
          .put("principalId", "dynamodb.amazonaws.com");
    }
    long stamp = ChangeQueue.stampIn(key);
    ObjectNode change =
        record.addImages(
            json.putObject("dynamodb")
                .put(
                    "ApproximateCreationDateTime",
                    destination.micros() ? stamp : Stamps.toMillis(stamp)));
    if (destination.micros()) {
      change.put(Destination.PRECISION, destination.precision());
    }
    Stream.of("Keys", "NewImage", "OldImage")
        .forEach(image -> change.path(image).forEach(KinesisRecords::encodeBinariesAgain));
    // By the item, so that its changes go to one shard.
    String partitionKey =
        UUID.nameUUIDFromBytes(Arrays.copyOfRange(key, RowKey.BODY + Long.BYTES, key.length))
            .toString()
            .replace("-", "")
            .toUpperCase(Locale.ROOT);
    return PutRecordsRequestEntry.builder()
        .partitionKey(partitionKey)
        .data(SdkBytes.fromByteArrayUnsafe(Json.bytes(json)))
        .build();
  }

  /** DynamoDB encodes a binary value in base64 twice here, and consumers expect that. */
  private static void encodeBinariesAgain(JsonNode value) {
    if (value.has("B")) {
      ((ObjectNode) value).put("B", base64(value.get("B")));
    } else if (value.has("BS")) {
      List<String> members = value.get("BS").valueStream().map(KinesisRecords::base64).toList();
      members.forEach(((ObjectNode) value).putArray("BS")::add);
    }
    value.path("L").forEach(KinesisRecords::encodeBinariesAgain);
    value.path("M").forEach(KinesisRecords::encodeBinariesAgain);
  }

  private static String base64(JsonNode text) {
    return Base64.getEncoder().encodeToString(text.asText().getBytes(UTF_8));
  }
}
