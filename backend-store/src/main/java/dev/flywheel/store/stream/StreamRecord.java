package dev.flywheel.store.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import dev.flywheel.store.catalog.StreamDefinition;
import dev.flywheel.store.catalog.StreamDefinition.ViewType;
import dev.flywheel.store.disk.ItemCodec;
import dev.flywheel.store.disk.Rows;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One change to an item, with the images that its stream keeps. An image that it lacks is empty.
 *
 * @param time in epoch milliseconds
 * @param byService whether the item expired
 */
public record StreamRecord(
    long time,
    boolean existed,
    boolean exists,
    boolean byService,
    Item key,
    Item oldImage,
    Item newImage) {

  public static StreamRecord of(
      ViewType view,
      long time,
      boolean byService,
      Item key,
      @Nullable Item before,
      @Nullable Item after) {
    boolean both = view == ViewType.NEW_AND_OLD_IMAGES;
    return new StreamRecord(
        time,
        before != null,
        after != null,
        byService,
        key,
        before != null && (both || view == ViewType.OLD_IMAGE) ? before : Item.EMPTY,
        after != null && (both || view == ViewType.NEW_IMAGE) ? after : Item.EMPTY);
  }

  /** The stored form, which is part of the format. */
  public byte[] encode() {
    List<byte[]> items = Stream.of(key, oldImage, newImage).map(ItemCodec::encode).toList();
    ByteBuffer out =
        ByteBuffer.allocate(Long.BYTES + 1 + items.stream().mapToInt(b -> b.length).sum());
    out.putLong(time).put((byte) ((existed ? 1 : 0) | (exists ? 2 : 0) | (byService ? 4 : 0)));
    items.forEach(out::put);
    return out.array();
  }

  public static StreamRecord decode(byte[] row) {
    ByteBuffer in = ByteBuffer.wrap(row);
    long time = in.getLong();
    int flags = in.get();
    return new StreamRecord(
        time,
        (flags & 1) != 0,
        (flags & 2) != 0,
        (flags & 4) != 0,
        ItemCodec.read(in),
        ItemCodec.read(in),
        ItemCodec.read(in));
  }

  public static long timeIn(byte[] row) {
    return ByteBuffer.wrap(row).getLong();
  }

  /** The position before a shard's first kept record that is no older than a time. */
  static long positionBefore(
      Rows rows, StreamDefinition stream, StreamDefinition.Shard shard, long time) {
    long low = shard.trimmed();
    long high = stream.lastPosition(rows, shard);
    while (low < high) {
      long middle = (low + high + 1) / 2;
      byte[] row = requireNonNull(rows.get(stream.recordKey(shard.id(), middle)));
      if (timeIn(row) < time) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  public int size() {
    return key.size() + oldImage.size() + newImage.size();
  }

  public String eventName() {
    return !existed ? "INSERT" : exists ? "MODIFY" : "REMOVE";
  }

  /** Adds the keys, the images and their size to an event's {@code dynamodb} object. */
  public ObjectNode addImages(ObjectNode change) {
    change.set("Keys", ValueJson.write(key));
    if (!newImage.attributes().isEmpty()) {
      change.set("NewImage", ValueJson.write(newImage));
    }
    if (!oldImage.attributes().isEmpty()) {
      change.set("OldImage", ValueJson.write(oldImage));
    }
    return change.put("SizeBytes", size());
  }

  /** As GetRecords gives it. */
  public ObjectNode toJson(StreamDefinition stream, String sequenceNumber) {
    UUID id = UUID.nameUUIDFromBytes((stream.arn() + sequenceNumber).getBytes(UTF_8));
    ObjectNode json =
        Json.object()
            .put("eventID", id.toString().replace("-", ""))
            .put("eventName", eventName())
            .put("eventVersion", "1.1")
            .put("eventSource", "aws:dynamodb")
            .put("awsRegion", stream.region());
    addImages(json.putObject("dynamodb").put("ApproximateCreationDateTime", time / 1000))
        .put("SequenceNumber", sequenceNumber)
        .put("StreamViewType", stream.viewType().name());
    if (byService) {
      json.putObject("userIdentity")
          .put("Type", "Service")
          .put("PrincipalId", "dynamodb.amazonaws.com");
    }
    return json;
  }
}
