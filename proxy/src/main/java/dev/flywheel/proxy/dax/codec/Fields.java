package dev.flywheel.proxy.dax.codec;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.result.Result;
import java.io.IOException;

/** The result of a call on one table: a map of numbered fields. */
final class Fields {
  static final int ITEM = 0;
  static final int ATTRIBUTES = 2;
  static final int ITEMS = 7;
  static final int COUNT = 8;
  static final int LAST_KEY = 9;
  static final int SCANNED_COUNT = 10;
  private static final int CAPACITY = 1;
  private static final int METRICS = 3;

  private Fields() {}

  /**
   * Writes the content's fields, and what the reply reports of capacity and item collections.
   * Java's clients fail or hang unless the map is of indefinite length.
   */
  static void write(Encoder to, Result result, Encoder.Content content) throws IOException {
    to.out.writeStartObject();
    content.writeTo(to);
    for (JsonNode capacity : result.capacities()) {
      to.out.writeFieldId(CAPACITY);
      Usage.capacity(to, capacity);
    }
    if (result.fields().hasNonNull(Usage.METRICS)) {
      to.out.writeFieldId(METRICS);
      Usage.metrics(to, result.fields().get(Usage.METRICS));
    }
    to.out.writeEndObject();
  }
}
