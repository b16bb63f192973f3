package dev.flywheel.protocol.value;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.value.AttributeValue.B;
import dev.flywheel.protocol.value.AttributeValue.Bool;
import dev.flywheel.protocol.value.AttributeValue.L;
import dev.flywheel.protocol.value.AttributeValue.M;
import dev.flywheel.protocol.value.AttributeValue.Null;
import dev.flywheel.protocol.value.AttributeValue.S;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.AttributeValue.ScalarSet;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Reads attribute values from JSON, refusing what DynamoDB refuses, and writes them canonically.
 */
public final class ValueJson {
  private static final List<AttributeType> TYPES = List.of(AttributeType.values());

  private ValueJson() {}

  public static Item readItem(JsonNode json) {
    return new Item(readMap(json, 1));
  }

  public static AttributeValue read(JsonNode json) {
    return read(json, 1);
  }

  /** Reads the string inside an S, N or B value. */
  public static Scalar readScalar(AttributeType type, String text) {
    return switch (type) {
      case S, SS -> new S(encodable(text));
      case N, NS -> Numbers.parse(text);
      case B, BS -> binary(text);
      default -> throw new IllegalArgumentException(type + " is not scalar");
    };
  }

  /** Reads a boolean, which DynamoDB also takes as certain strings, in any case. */
  public static boolean readBoolean(JsonNode json) {
    if (json.isBoolean()) {
      return json.booleanValue();
    }
    expect(json.isTextual(), "a boolean");
    return switch (json.textValue().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "1" -> true;
      case "false", "no", "0" -> false;
      default -> throw DynamoException.unexpectedValue("a boolean");
    };
  }

  public static ObjectNode write(Item item) {
    ObjectNode json = Json.object();
    item.attributes().forEach((name, value) -> json.set(name, write(value)));
    return json;
  }

  public static ObjectNode write(AttributeValue value) {
    ObjectNode json = Json.object();
    String type = value.type().name();
    if (value instanceof Scalar scalar) {
      json.put(type, scalar.text());
    } else if (value instanceof M map) {
      json.set(type, write(new Item(map.entries())));
    } else if (value instanceof L list) {
      ArrayNode elements = json.putArray(type);
      list.elements().forEach(element -> elements.add(write(element)));
    } else if (value instanceof ScalarSet set) {
      ArrayNode members = json.putArray(type);
      set.members().forEach(member -> members.add(member.text()));
    } else {
      json.put(type, !(value instanceof Bool bool) || bool.value());
    }
    return json;
  }

  private static AttributeValue read(JsonNode json, int depth) {
    ItemLimits.checkDepth(depth);
    AttributeType type = typeOf(json);
    JsonNode content = json.get(type.name());
    return switch (type) {
      case S, N, B -> readScalar(type, text(content));
      case BOOL -> new Bool(readBoolean(content));
      case NULL -> readNull(content);
      case L -> readList(content, depth + 1);
      case M -> new M(readMap(content, depth + 1));
      case SS, NS, BS -> readSet(type, content);
    };
  }

  private static AttributeType typeOf(JsonNode json) {
    expect(json.isObject() || json.isNull(), "an attribute value");
    AttributeType found = null;
    for (AttributeType type : TYPES) {
      if (json.hasNonNull(type.name())) {
        if (found != null) {
          throw DynamoException.validation(
              "Supplied AttributeValue has more than one datatypes set, must contain exactly one"
                  + " of the supported datatypes");
        }
        found = type;
      }
    }
    if (found == null) {
      throw DynamoException.validation(
          "Supplied AttributeValue is empty, must contain exactly one of the supported datatypes");
    }
    return found;
  }

  private static Map<String, AttributeValue> readMap(JsonNode json, int depth) {
    expect(json.isObject(), "a map");
    Map<String, AttributeValue> entries = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> entry : json.properties()) {
      entries.put(encodable(entry.getKey()), read(entry.getValue(), depth));
    }
    return entries;
  }

  private static L readList(JsonNode json, int depth) {
    expect(json.isArray(), "a list");
    List<AttributeValue> elements = new ArrayList<>(json.size());
    json.forEach(element -> elements.add(read(element, depth)));
    return new L(elements);
  }

  private static Null readNull(JsonNode json) {
    if (!readBoolean(json)) {
      throw DynamoException.invalidParameter(
          "Null attribute value types must have the value of true");
    }
    return new Null();
  }

  private static ScalarSet readSet(AttributeType type, JsonNode json) {
    expect(json.isArray(), "a list");
    if (json.isEmpty()) {
      throw DynamoException.invalidParameter(
          switch (type) {
            case SS -> "An string set  may not be empty";
            case NS -> "An number set  may not be empty";
            default -> "Binary sets should not be empty";
          });
    }
    List<String> spellings = new ArrayList<>(json.size());
    json.forEach(member -> spellings.add(text(member)));
    Set<Scalar> members = new LinkedHashSet<>();
    for (String spelling : spellings) {
      if (!members.add(readScalar(type, spelling))) {
        throw DynamoException.invalidParameter(
            "Input collection " + spellings + " contains duplicates.");
      }
    }
    return new ScalarSet(type, members);
  }

  private static B binary(String text) {
    if (text.length() % 4 != 0) {
      throw new DynamoException(
          ErrorType.SERIALIZATION,
          "Base64 encoded length is expected a multiple of 4 bytes but found: " + text.length());
    }
    try {
      return new B(Base64.getDecoder().decode(text));
    } catch (IllegalArgumentException e) {
      throw new DynamoException(ErrorType.SERIALIZATION, "Invalid Base64 character");
    }
  }

  /** The text, unless it has no form in UTF-8. */
  public static String encodable(String text) {
    if (!Utf8.canEncode(text)) {
      throw DynamoException.invalidParameter("A string contains an unpaired surrogate");
    }
    return text;
  }

  private static String text(JsonNode json) {
    expect(json.isTextual(), "a string");
    return json.textValue();
  }

  private static void expect(boolean found, String what) {
    if (!found) {
      throw DynamoException.unexpectedValue(what);
    }
  }
}
