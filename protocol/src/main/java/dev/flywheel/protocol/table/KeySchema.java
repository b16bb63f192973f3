package dev.flywheel.protocol.table;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.Item;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The key of a table or an index. Only a global index has more than one partition attribute or more
 * than one sort attribute.
 */
public record KeySchema(List<KeyAttribute> partition, List<KeyAttribute> sort) {
  public static final int MAX_PARTITION_KEY_SIZE = 2048;
  public static final int MAX_SORT_KEY_SIZE = 1024;

  /** The partition attributes, then the sort attributes. */
  public List<KeyAttribute> attributes() {
    List<KeyAttribute> all = new ArrayList<>(partition);
    all.addAll(sort);
    return all;
  }

  public boolean has(String attribute) {
    return has(partition, attribute) || has(sort, attribute);
  }

  private static boolean has(List<KeyAttribute> part, String attribute) {
    for (KeyAttribute key : part) {
      if (key.name().equals(attribute)) {
        return true;
      }
    }
    return false;
  }

  /** The {@code KeySchema} of a description. */
  public ArrayNode toJson() {
    ArrayNode json = Json.array();
    for (KeyAttribute attribute : attributes()) {
      json.addObject()
          .put("AttributeName", attribute.name())
          .put("KeyType", partition.contains(attribute) ? "HASH" : "RANGE");
    }
    return json;
  }

  /** The item's partition key values, or null if one is missing or of another type. */
  public @Nullable List<Scalar> partitionValues(Item item) {
    return valuesOf(partition, item);
  }

  /** The item's values for {@link #attributes}, or null if one is missing or of another type. */
  public @Nullable List<Scalar> values(Item item) {
    return valuesOf(attributes(), item);
  }

  /** Those of the item's attributes that belong to this key. */
  public Item keyOf(Item item) {
    Map<String, AttributeValue> key = new LinkedHashMap<>();
    for (KeyAttribute attribute : attributes()) {
      AttributeValue value = item.get(attribute.name());
      if (value != null) {
        key.put(attribute.name(), value);
      }
    }
    return new Item(key);
  }

  private static @Nullable List<Scalar> valuesOf(List<KeyAttribute> attributes, Item item) {
    List<Scalar> values = new ArrayList<>(attributes.size());
    for (KeyAttribute attribute : attributes) {
      if (!(item.get(attribute.name()) instanceof Scalar value)
          || value.type() != attribute.type()) {
        return null;
      }
      values.add(value);
    }
    return values;
  }
}
