package dev.flywheel.cache.read;

import dev.flywheel.cache.entry.Bodies;
import dev.flywheel.cache.entry.Entry;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.json.Json;
import org.jspecify.annotations.Nullable;

/**
 * A backend's successful reply to a read, apart from what it cost.
 *
 * @param capacity the {@code ConsumedCapacity} that was cut from the body
 * @param halfUnits what the read costs when it is eventually consistent
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Answer(byte[] body, byte @Nullable [] capacity, int halfUnits, int spentHalfUnits) {
  /** Throws an unchecked exception if the reply is not a JSON object. */
  static Answer of(Reply reply, boolean consistent) {
    Bodies.Cut cut = Bodies.cut(reply.body(), "ConsumedCapacity");
    int factor = consistent ? 2 : 1;
    int spent =
        cut.value() == null
            ? Entry.halfUnitsFor(cut.rest().length) * factor
            : (int) (2 * Json.parseObject(cut.value()).path("CapacityUnits").asDouble());
    return new Answer(cut.rest(), cut.value(), spent / factor, spent);
  }
}
