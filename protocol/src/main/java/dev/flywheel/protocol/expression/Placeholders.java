package dev.flywheel.protocol.expression;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ItemLimits;
import dev.flywheel.protocol.value.Utf8;
import dev.flywheel.protocol.value.ValueJson;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One request's expression attribute names and values, and which of them have been used. */
public final class Placeholders {
  private static final Pattern KEY = Pattern.compile("[#:][0-9A-Za-z_]++");
  private static final int MAX_KEY_SIZE = 255;
  private static final int MAX_TOTAL_SIZE = 2 * 1024 * 1024;

  private final Map<String, String> names = new LinkedHashMap<>();
  private final Map<String, AttributeValue> values = new LinkedHashMap<>();
  private final Set<String> used = new HashSet<>();

  /** Reads the two maps, either of which the request may lack. */
  public Placeholders(@Nullable JsonNode namesJson, @Nullable JsonNode valuesJson) {
    read("ExpressionAttributeNames", '#', namesJson, names, Placeholders::readName);
    read("ExpressionAttributeValues", ':', valuesJson, values, ValueJson::read);
    long size = new Item(values).size();
    for (Map.Entry<String, String> name : names.entrySet()) {
      size += name.getKey().length() + Utf8.length(name.getValue());
    }
    if (size > MAX_TOTAL_SIZE) {
      throw DynamoException.validation(
          "The combined size of ExpressionAttributeNames and ExpressionAttributeValues exceeds the maximum allowed size");
    }
  }

  /** To be called once all of the request's expressions are parsed. */
  public void requireAllUsed() {
    requireUsed("ExpressionAttributeNames", names.keySet());
    requireUsed("ExpressionAttributeValues", values.keySet());
  }

  @Nullable String name(String key) {
    used.add(key);
    return names.get(key);
  }

  @Nullable AttributeValue value(String key) {
    used.add(key);
    return values.get(key);
  }

  private void requireUsed(String parameter, Set<String> keys) {
    if (!used.containsAll(keys)) {
      throw DynamoException.validation(
          "Value provided in %s unused in expressions: keys: {%s}"
              .formatted(
                  parameter,
                  keys.stream().filter(k -> !used.contains(k)).collect(Collectors.joining(", "))));
    }
  }

  private static String readName(JsonNode json) {
    if (!json.isTextual()) {
      throw DynamoException.unexpectedValue("a string");
    }
    return ItemLimits.checkName(json.textValue());
  }

  private static <T> void read(
      String parameter,
      char sigil,
      @Nullable JsonNode json,
      Map<String, T> into,
      Function<JsonNode, T> reader) {
    if (json == null) {
      return;
    }
    if (json.isEmpty()) {
      throw DynamoException.validation(parameter + " must not be empty");
    }
    for (Map.Entry<String, JsonNode> entry : json.properties()) {
      String key = entry.getKey();
      if (!KEY.matcher(key).matches() || key.charAt(0) != sigil) {
        throw DynamoException.validation(
            parameter + " contains invalid key: Syntax error; key: \"" + key + "\"");
      }
      if (key.length() > MAX_KEY_SIZE) {
        throw DynamoException.validation(
            "%s contains invalid key: The expression attribute map contains a key that is too long; size of key: %d"
                .formatted(parameter, key.length()));
      }
      try {
        into.put(key, reader.apply(entry.getValue()));
      } catch (DynamoException e) {
        throw e.within(parameter + " contains invalid value: ", " for key " + key);
      }
    }
  }
}
