package dev.flywheel.protocol.table;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.S;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.Item;
import java.util.List;

/** Checks keys against a key schema, with DynamoDB's errors. */
public final class Keys {
  private Keys() {}

  /**
   * Checks a {@code Key} parameter: nothing surplus, missing, mistyped, empty or too long.
   *
   * @return the values of {@link KeySchema#attributes}
   */
  public static List<Scalar> check(KeySchema schema, Item key) {
    List<Scalar> values = schema.values(key);
    if (values == null || values.size() != key.attributes().size()) {
      throw DynamoException.validation("The provided key element does not match the schema");
    }
    checkSizes(schema, key);
    return values;
  }

  /** The key of an item that is to be put, checked. */
  public static Item ofItem(KeySchema schema, Item item) {
    for (KeyAttribute attribute : schema.attributes()) {
      AttributeValue value = item.get(attribute.name());
      if (value == null) {
        throw DynamoException.invalidParameter(
            "Missing the key " + attribute.name() + " in the item");
      }
      if (value.type() != attribute.type()) {
        throw DynamoException.invalidParameter(
            "Type mismatch for key %s expected: %s actual: %s"
                .formatted(attribute.name(), attribute.type(), value.type()));
      }
    }
    checkSizes(schema, item);
    return schema.keyOf(item);
  }

  /** Checks those of an index's key attributes that an item has. */
  public static void checkIndexed(String indexName, KeySchema schema, Item item) {
    for (KeyAttribute attribute : schema.attributes()) {
      AttributeValue value = item.get(attribute.name());
      if (value != null && value.type() != attribute.type()) {
        throw DynamoException.invalidParameter(
            "Type mismatch for Index Key %s Expected: %s Actual: %s IndexName: %s"
                .formatted(attribute.name(), attribute.type(), value.type(), indexName));
      }
      if (value != null && value.size() == 0) {
        throw DynamoException.validation(
            "One or more parameter values are not valid. A value specified for a secondary index key is not supported. %s IndexName: %s, IndexKey: %s"
                .formatted(cannotBeEmpty(value), indexName, attribute.name()));
      }
    }
    checkSizes(schema, item);
  }

  /** Whether an item has a whole and valid key for an index. */
  public static boolean isIndexed(KeySchema schema, Item item) {
    if (schema.values(item) == null) {
      return false;
    }
    try {
      checkSizes(schema, item);
      return true;
    } catch (DynamoException olderThanTheIndex) {
      return false;
    }
  }

  /** Checks one value, given the size of its part of the key so far and that part's limit. */
  public static void checkSize(KeyAttribute attribute, AttributeValue value, int total, int max) {
    if (value.size() == 0) {
      throw DynamoException.validation(
          "One or more parameter values are not valid. %s Key: %s"
              .formatted(cannotBeEmpty(value), attribute.name()));
    }
    if (total > max) {
      throw DynamoException.invalidParameter(
          max == KeySchema.MAX_PARTITION_KEY_SIZE
              ? "Size of hashkey has exceeded the maximum size limit of2048 bytes"
              : "Aggregated size of all range keys has exceeded the size limit of 1024 bytes");
    }
  }

  private static void checkSizes(KeySchema schema, Item item) {
    checkSizes(schema.partition(), item, KeySchema.MAX_PARTITION_KEY_SIZE);
    checkSizes(schema.sort(), item, KeySchema.MAX_SORT_KEY_SIZE);
  }

  private static void checkSizes(List<KeyAttribute> part, Item item, int max) {
    int total = 0;
    for (KeyAttribute attribute : part) {
      AttributeValue value = item.get(attribute.name());
      if (value != null) {
        total += value.size();
        checkSize(attribute, value, total, max);
      }
    }
  }

  private static String cannotBeEmpty(AttributeValue value) {
    return "The AttributeValue for a key attribute cannot contain an empty %s value."
        .formatted(value instanceof S ? "string" : "binary");
  }
}
