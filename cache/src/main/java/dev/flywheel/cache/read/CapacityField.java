package dev.flywheel.cache.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.cache.entry.Bodies;
import dev.flywheel.protocol.capacity.ConsumedCapacity;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.json.Json;

/** Adds {@code ConsumedCapacity} to a stored body. */
final class CapacityField {
  private static final byte[] NAME = "\"ConsumedCapacity\":".getBytes(UTF_8);

  private CapacityField() {}

  static byte[] add(byte[] body, byte[] capacity) {
    return Bodies.with(body, NAME, capacity);
  }

  /** The figure of a request that the backend never saw. */
  static byte[] zero(String tableName, ReturnConsumedCapacity asked) {
    return Json.bytes(new ConsumedCapacity(tableName).toJson(asked));
  }
}
