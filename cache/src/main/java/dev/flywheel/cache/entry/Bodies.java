package dev.flywheel.cache.entry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.value.ValueJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Cuts, joins and compares the JSON objects that entries hold, parsing as little as it can. */
public final class Bodies {
  /** GetItem's reply for an item that does not exist. */
  public static final byte[] ABSENT = "{}".getBytes(UTF_8);

  /** Stands in, in shadow mode alone, for an item that no reply has shown whole. */
  public static final byte[] UNSEEN = {};

  /** A body without one of its fields, and that field's value, if it was there. */
  @SuppressWarnings("ArrayRecordComponent") // Only carries two results.
  public record Cut(byte[] rest, byte @Nullable [] value) {}

  private Bodies() {}

  /** GetItem's reply for this item. */
  public static byte[] ofItem(@Nullable JsonNode item) {
    return item == null ? ABSENT : Json.bytes(Json.object().set("Item", item));
  }

  /** The projection of the item in GetItem's reply, or null if there is no item. */
  public static @Nullable JsonNode itemIn(byte[] body, Projection projection) {
    JsonNode item = Json.parseObject(body).get("Item");
    return item == null ? null : ValueJson.write(projection.apply(ValueJson.readItem(item)));
  }

  /** The JSON of the item in GetItem's reply, or null if there is no item. */
  public static @Nullable String itemTextIn(byte[] body) {
    byte[] item = cut(body, "Item").value();
    return item == null ? null : new String(item, UTF_8);
  }

  /**
   * Takes a top-level field out of an object.
   *
   * @throws UncheckedIOException if the body is not a JSON object
   */
  public static Cut cut(byte[] body, String field) {
    try (JsonParser parser = Json.FACTORY.createParser(body)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new IOException("Not a JSON object");
      }
      int previousEnd = -1;
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        boolean wanted = parser.currentName().equals(field);
        int nameStart = tokenStart(parser);
        parser.nextToken();
        int valueStart = tokenStart(parser);
        parser.skipChildren().finishToken();
        int valueEnd = (int) parser.currentLocation().getByteOffset();
        if (wanted) {
          byte[] value = Arrays.copyOfRange(body, valueStart, valueEnd);
          if (previousEnd >= 0) {
            return new Cut(without(body, previousEnd, valueEnd), value);
          }
          parser.nextToken();
          return new Cut(without(body, nameStart, tokenStart(parser)), value);
        }
        previousEnd = valueEnd;
      }
      return new Cut(body, null);
    } catch (IOException malformed) {
      throw new UncheckedIOException(malformed);
    }
  }

  /** The object with one more field, whose name is given as {@code "name":}. */
  public static byte[] with(byte[] body, byte[] name, byte[] value) {
    int close = body.length - 1;
    while (body[close] != '}') {
      close--;
    }
    int last = close - 1;
    while (body[last] <= ' ') {
      last--;
    }
    int start = body[last] == '{' ? close : close + 1;
    byte[] joined = Arrays.copyOf(body, start + name.length + value.length + 1);
    joined[close] = ',';
    System.arraycopy(name, 0, joined, start, name.length);
    System.arraycopy(value, 0, joined, start + name.length, value.length);
    joined[joined.length - 1] = '}';
    return joined;
  }

  /** Whether two replies say the same, whatever the order of fields and of sets' members. */
  public static boolean same(byte[] left, byte[] right) {
    return Arrays.equals(left, right) || same(Json.parseObject(left), Json.parseObject(right));
  }

  private static boolean same(JsonNode left, JsonNode right) {
    if (left.getNodeType() != right.getNodeType() || left.size() != right.size()) {
      return false;
    }
    if (left instanceof ObjectNode object) {
      for (Map.Entry<String, JsonNode> field : object.properties()) {
        if (!same(field.getValue(), right.path(field.getKey()))) {
          return false;
        }
      }
      return true;
    }
    if (left.path(0).isTextual()) { // The only arrays of strings in a reply are sets.
      return members(left).equals(members(right));
    }
    for (int i = 0; i < left.size(); i++) {
      if (!same(left.get(i), right.get(i))) {
        return false;
      }
    }
    return left.isArray() || left.equals(right);
  }

  private static Set<JsonNode> members(JsonNode array) {
    Set<JsonNode> members = new HashSet<>();
    array.forEach(members::add);
    return members;
  }

  private static int tokenStart(JsonParser parser) {
    return (int) parser.currentTokenLocation().getByteOffset();
  }

  private static byte[] without(byte[] body, int from, int to) {
    byte[] rest = Arrays.copyOf(body, body.length - (to - from));
    System.arraycopy(body, to, rest, from, body.length - to);
    return rest;
  }
}
