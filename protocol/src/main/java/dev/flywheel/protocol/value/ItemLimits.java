package dev.flywheel.protocol.value;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.value.AttributeValue.L;
import dev.flywheel.protocol.value.AttributeValue.M;
import java.util.Map;

/** The limits on an item that is to be stored. */
public final class ItemLimits {
  public static final int MAX_DEPTH = 32;
  private static final int MAX_NAME_SIZE = 65_535;

  private ItemLimits() {}

  /** Checks an item given whole. */
  public static Item check(Item item) {
    if (!fits(item)) {
      throw DynamoException.validation("Item size has exceeded the maximum allowed size");
    }
    checkShape(item);
    return item;
  }

  /** Whether the item is small enough. It stops early, as an update can repeat a large value. */
  public static boolean fits(Item item) {
    return spend(item.attributes(), Item.MAX_SIZE) >= 0;
  }

  /** Checks names and nesting, which an update or a statement can build from valid parts. */
  public static void checkShape(Item item) {
    checkEntries(item.attributes(), 1);
  }

  /** Checks the name of an attribute or of a map's entry. */
  public static String checkName(String name) {
    if (name.isEmpty()) {
      throw DynamoException.invalidParameter("Empty attribute name");
    }
    if (Utf8.length(name) > MAX_NAME_SIZE) {
      throw DynamoException.invalidParameter(
          "Attribute name is too large, must be less than 65536 bytes");
    }
    return ValueJson.encodable(name);
  }

  public static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw DynamoException.validation("Nesting Levels have exceeded supported limits");
    }
  }

  /** What is left of a budget of bytes, which is negative once the entries exceed it. */
  private static int spend(Map<String, AttributeValue> entries, int budget) {
    for (Map.Entry<String, AttributeValue> entry : entries.entrySet()) {
      if (budget < 0) {
        break;
      }
      budget = spend(entry.getValue(), budget - Utf8.length(entry.getKey()));
    }
    return budget;
  }

  private static int spend(AttributeValue value, int budget) {
    if (value instanceof M map) {
      return spend(map.entries(), budget - 3 - map.entries().size());
    }
    if (!(value instanceof L list)) {
      return budget - value.size();
    }
    budget -= 3 + list.elements().size();
    for (int i = 0; i < list.elements().size() && budget >= 0; i++) {
      budget = spend(list.elements().get(i), budget);
    }
    return budget;
  }

  private static void checkEntries(Map<String, AttributeValue> entries, int depth) {
    entries.forEach(
        (name, value) -> {
          checkName(name);
          checkValue(value, depth);
        });
  }

  private static void checkValue(AttributeValue value, int depth) {
    checkDepth(depth);
    if (value instanceof M map) {
      checkEntries(map.entries(), depth + 1);
    } else if (value instanceof L list) {
      list.elements().forEach(element -> checkValue(element, depth + 1));
    }
  }
}
