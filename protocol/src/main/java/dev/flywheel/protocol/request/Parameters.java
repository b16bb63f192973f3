package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.table.TableNames;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a request, or a structure within one. A value of the wrong JSON type is refused at once.
 * Broken constraints are gathered, as DynamoDB reports them together: until {@link #check} has
 * passed, a value read may be a stand-in. JSON's null is the same as absence.
 */
public final class Parameters {
  private static final int MAX_VIOLATIONS = 10;
  private static final int MAX_QUOTED = 2048;
  private static final String NAME = "[a-zA-Z0-9_.-]+";

  private final JsonNode json;
  private final String path;
  private final List<String> violations;

  public Parameters(JsonNode json) {
    this(json, "", new ArrayList<>());
  }

  private Parameters(JsonNode json, String path, List<String> violations) {
    if (!json.isObject() && !json.isNull()) {
      throw DynamoException.unexpectedValue("a structure");
    }
    this.json = json;
    this.path = path;
    this.violations = violations;
  }

  /** Throws if any constraint has been broken so far. */
  public void check() {
    int count = violations.size();
    if (count > 0) {
      throw DynamoException.validation(
          "%d validation error%s detected: %s"
              .formatted(count, count == 1 ? "" : "s", String.join("; ", violations)));
    }
  }

  public JsonNode json() {
    return json;
  }

  public boolean has(String name) {
    return json.hasNonNull(name);
  }

  /** Notes a violation for each of these that is absent. */
  public void require(String... names) {
    for (String name : names) {
      constrain(name, has(name), "not be null");
    }
  }

  /** Notes a violation unless the parameter holds to the rule, which continues "Member must". */
  public void constrain(String name, boolean holds, String rule) {
    if (!holds) {
      violate(
          has(name) ? "'" + quote(json.get(name)) + "' " : "null ",
          pathOf(name),
          "Member must " + rule);
    }
  }

  /** Notes a violation in other words. The value is empty, or ends with a space. */
  public void violate(String value, String at, String constraint) {
    if (violations.size() < MAX_VIOLATIONS) {
      violations.add(
          "Value " + value + "at '" + at + "' failed to satisfy constraint: " + constraint);
    }
  }

  public @Nullable String text(String name) {
    JsonNode value = typed(name, JsonNode::isTextual, "a string");
    return value == null ? null : value.textValue();
  }

  public @Nullable String text(String name, int minLength, int maxLength) {
    String text = text(name);
    if (text != null) {
      length(name, text.length(), minLength, maxLength);
    }
    return text;
  }

  public String requiredText(String name, int minLength, int maxLength) {
    require(name);
    return Objects.requireNonNullElse(text(name, minLength, maxLength), "");
  }

  /** A table's or an index's name. */
  public @Nullable String name(String parameter) {
    String name = text(parameter);
    if (name != null) {
      if (!isName(name)) {
        constrain(parameter, false, "satisfy regular expression pattern: " + NAME);
      }
      length(parameter, name.length(), 3, 255);
    }
    return name;
  }

  /** {@code TableName}, a name or an ARN. A fault in it is reported ahead of all later ones. */
  public String tableName() {
    String name = requiredText("TableName", 1, 1024);
    if (!name.isEmpty() && !TableNames.isArn(name)) {
      name("TableName");
    }
    check();
    return name;
  }

  /** Checks the keys of a batch's {@code RequestItems}. */
  void tableNameKeys(String name) {
    for (Map.Entry<String, JsonNode> entry : json.path(name).properties()) {
      String key = entry.getKey();
      if (!TableNames.isArn(key) && (key.length() < 3 || key.length() > 255 || !isName(key))) {
        violate(
            "",
            pathOf(name),
            "Map keys must satisfy constraint: [Member must have length less than or equal to 255, Member must have length greater than or equal to 3, Member must satisfy regular expression pattern: "
                + NAME
                + "]");
      }
    }
  }

  public boolean flag(String name, boolean byDefault) {
    return json.hasNonNull(name) ? ValueJson.readBoolean(json.get(name)) : byDefault;
  }

  public long number(String name, long min, long max, long byDefault) {
    JsonNode value = typed(name, JsonNode::isNumber, "a number");
    if (value == null) {
      return byDefault;
    }
    long number = value.canConvertToLong() ? value.longValue() : (long) value.doubleValue();
    constrain(name, number >= min, "have value greater than or equal to " + min);
    constrain(name, number <= max, "have value less than or equal to " + max);
    return number;
  }

  /** A time, which the wire gives in seconds, as epoch milliseconds. */
  public OptionalLong millis(String name) {
    JsonNode seconds = typed(name, JsonNode::isNumber, "a timestamp");
    // The bounds keep later arithmetic in microseconds from overflowing.
    return seconds == null
        ? OptionalLong.empty()
        : OptionalLong.of(Math.round(Math.max(0, Math.min(1e12, seconds.doubleValue())) * 1000));
  }

  /** A constant of an enum, whose order is that of DynamoDB's message. */
  public <T extends Enum<T>> T choice(String name, T byDefault) {
    String text = text(name);
    if (text != null) {
      T[] constants = byDefault.getDeclaringClass().getEnumConstants();
      for (T constant : constants) {
        if (constant.name().equals(text)) {
          return constant;
        }
      }
      constrain(name, false, "satisfy enum value set: " + Arrays.toString(constants));
    }
    return byDefault;
  }

  /** One of these words, the first if the parameter is absent. */
  public String oneOf(String name, String... words) {
    String text = Objects.requireNonNullElse(text(name), words[0]);
    constrain(name, List.of(words).contains(text), "satisfy enum value set: " + List.of(words));
    return text;
  }

  /** A map, unread. */
  public @Nullable JsonNode map(String name) {
    return typed(name, JsonNode::isObject, "a map");
  }

  /** An item or a key whose presence has been checked. */
  public Item item(String name) {
    return ValueJson.readItem(json.path(name));
  }

  /** A structure, which is empty if it is absent. */
  public Parameters structure(String name) {
    return new Parameters(
        has(name) ? json.get(name) : Json.object(), pathOf(name) + ".", violations);
  }

  /** A list's elements, unread; none if it is absent or too long. */
  public List<JsonNode> list(String name, int minLength, int maxLength) {
    JsonNode array = typed(name, JsonNode::isArray, "a list");
    List<JsonNode> elements = new ArrayList<>();
    if (array != null && length(name, array.size(), minLength, maxLength)) {
      array.forEach(elements::add);
    }
    return elements;
  }

  public List<String> texts(String name, int minLength, int maxLength) {
    List<String> texts = new ArrayList<>();
    for (JsonNode element : list(name, minLength, maxLength)) {
      if (!element.isTextual()) {
        throw DynamoException.unexpectedValue("a string");
      }
      texts.add(element.textValue());
    }
    return texts;
  }

  public List<Parameters> structures(String name, int minLength, int maxLength) {
    List<Parameters> members = new ArrayList<>();
    for (JsonNode element : list(name, minLength, maxLength)) {
      members.add(member(name, String.valueOf(members.size() + 1), element));
    }
    return members;
  }

  /** A map of structures, in request order; empty if it is absent. */
  public Map<String, Parameters> structuresByKey(String name) {
    Map<String, Parameters> members = new LinkedHashMap<>();
    JsonNode map = map(name);
    if (map != null) {
      map.properties()
          .forEach(e -> members.put(e.getKey(), member(name, e.getKey(), e.getValue())));
    }
    return members;
  }

  /** Matches {@link #NAME}. Every request asks, and a regular expression would slow it by 1%. */
  private static boolean isName(String text) {
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next > 'z'
          || !(Character.isLetterOrDigit(next) || next == '_' || next == '.' || next == '-')) {
        return false;
      }
    }
    return !text.isEmpty();
  }

  private Parameters member(String name, String key, JsonNode element) {
    return new Parameters(element, pathOf(name) + "." + key + ".member.", violations);
  }

  private boolean length(String name, int length, int min, int max) {
    if (length < min) {
      constrain(name, false, "have length greater than or equal to " + min);
    } else if (length > max) {
      constrain(name, false, "have length less than or equal to " + max);
    }
    return length <= max;
  }

  private @Nullable JsonNode typed(String name, Predicate<JsonNode> isRight, String expected) {
    JsonNode value = json.get(name);
    if (value == null || value.isNull()) {
      return null;
    }
    if (!isRight.test(value)) {
      throw DynamoException.unexpectedValue(expected);
    }
    return value;
  }

  private String pathOf(String name) {
    return path + Character.toLowerCase(name.charAt(0)) + name.substring(1);
  }

  /** A value as messages show it, cut short where it is long. */
  static String quote(JsonNode value) {
    if (value.isArray()) {
      List<String> shown = new ArrayList<>();
      for (int i = 0, length = 0; i < value.size() && length < MAX_QUOTED; i++) {
        shown.add(quote(value.get(i)));
        length += shown.get(i).length() + 2;
      }
      return shown.toString();
    }
    String text = value.isObject() ? value.toString() : value.asText();
    return text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
  }
}
