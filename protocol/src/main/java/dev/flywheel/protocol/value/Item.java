package dev.flywheel.protocol.value;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An item, or a part of one such as its key. The map is taken over, and never changed. */
public record Item(Map<String, AttributeValue> attributes) {
  /** The most that {@link #size} may be for a stored item. */
  public static final int MAX_SIZE = 409_600;

  public static final Item EMPTY = new Item(Map.of());

  public @Nullable AttributeValue get(String name) {
    return attributes.get(name);
  }

  /** The bytes that this item counts for in DynamoDB's limits and capacity. */
  public int size() {
    int size = 0;
    for (Map.Entry<String, AttributeValue> attribute : attributes.entrySet()) {
      size += Utf8.length(attribute.getKey()) + attribute.getValue().size();
    }
    return size;
  }
}
