package dev.flywheel.protocol.result;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.json.JsonBytes;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a successful reply says, read in one pass.
 *
 * @param item GetItem's {@code Item}, or a write's {@code Attributes}
 * @param items a page's {@code Items}
 * @param responses a batch's items, by table
 * @param fields every other field of the reply
 */
public record Result(
    @Nullable ItemBytes item,
    List<ItemBytes> items,
    Map<String, List<ItemBytes>> responses,
    JsonNode fields) {

  /**
   * Reads a reply's body.
   *
   * @throws DynamoException if it is not what DynamoDB sends
   */
  public static Result read(byte[] body) {
    try (JsonParser parser = Json.FACTORY.createParser(body)) {
      return read(parser, body);
    } catch (IOException malformed) {
      throw new DynamoException(ErrorType.SERIALIZATION, "The backend's reply cannot be read");
    }
  }

  /** Where a page stopped, unless it reached the end. */
  public @Nullable Item lastEvaluatedKey() {
    JsonNode key = fields.path("LastEvaluatedKey");
    return key.isEmpty() ? null : ValueJson.readItem(key);
  }

  /** How many rows a page read, before its filter. */
  public int scannedCount() {
    return fields.path("ScannedCount").asInt(items.size());
  }

  /** The keys of one table that a BatchGetItem left unread. */
  public Set<Item> unprocessedKeys(String tableName) {
    JsonNode keys = fields.path("UnprocessedKeys").path(tableName).path("Keys");
    return keys.valueStream().map(ValueJson::readItem).collect(Collectors.toSet());
  }

  /** The {@code ConsumedCapacity} objects: one for each table, if they were asked for. */
  public List<JsonNode> capacities() {
    JsonNode capacity = fields.path("ConsumedCapacity");
    return capacity.isObject() ? List.of(capacity) : capacity.valueStream().toList();
  }

  /** The size of a page's items, as DynamoDB counts it. */
  public long itemBytes() {
    return items.stream().mapToLong(ItemBytes::size).sum();
  }

  /**
   * The reply of a page again, without {@code ConsumedCapacity}. One that only counts has no items.
   */
  public byte[] pageWithoutCapacity(boolean hasItems) {
    JsonBytes out =
        new JsonBytes(items.stream().mapToInt(one -> one.length() + 1).sum() + 128).append('{');
    if (hasItems) {
      out.field("Items").append('[');
      items.forEach(one -> one.writeTo(out.comma()));
      out.append(']');
    }
    for (Map.Entry<String, JsonNode> field : fields.properties()) {
      if (!field.getKey().equals("ConsumedCapacity")) {
        out.field(field.getKey()).append(field.getValue());
      }
    }
    return out.append('}').toBytes();
  }

  /** Whether two replies to one read hold the same items, in whatever order, and count the same. */
  public boolean saysTheSameAs(Result other) {
    return ItemBytes.same(item, other.item)
        && fields.path("Count").asInt() == other.fields.path("Count").asInt()
        && sameItems(items, other.items)
        && responses.keySet().equals(other.responses.keySet())
        && responses.entrySet().stream()
            .allMatch(
                table ->
                    sameItems(
                        table.getValue(), other.responses.getOrDefault(table.getKey(), List.of())));
  }

  private static boolean sameItems(List<ItemBytes> some, List<ItemBytes> others) {
    if (some.size() != others.size()) {
      return false;
    }
    boolean inOrder =
        IntStream.range(0, some.size()).allMatch(i -> ItemBytes.same(some.get(i), others.get(i)));
    return inOrder || fingerprints(some).equals(fingerprints(others));
  }

  /**
   * Decodes one item at a time, since a whole page of trees could take a hundred times its bytes.
   */
  private static List<Integer> fingerprints(List<ItemBytes> items) {
    return items.stream().map(one -> one.decode().hashCode()).sorted().toList();
  }

  private static Result read(JsonParser parser, byte[] body) throws IOException {
    if (parser.nextToken() != JsonToken.START_OBJECT) {
      throw new IOException("Not an object");
    }
    ItemBytes item = null;
    List<ItemBytes> items = List.of();
    Map<String, List<ItemBytes>> responses = new LinkedHashMap<>();
    ObjectNode fields = Json.object();
    for (String name; (name = parser.nextFieldName()) != null; ) {
      boolean isObject = parser.nextToken() == JsonToken.START_OBJECT;
      if (isObject && (name.equals("Item") || name.equals("Attributes"))) {
        item = ItemBytes.read(parser, body);
      } else if (name.equals("Items")) {
        items = readItems(parser, body);
      } else if (isObject && name.equals("Responses")) {
        for (String table; (table = parser.nextFieldName()) != null; ) {
          parser.nextToken();
          responses.put(table, readItems(parser, body));
        }
      } else {
        fields.set(name, Json.readValue(parser));
      }
    }
    return new Result(item, items, responses, fields);
  }

  private static List<ItemBytes> readItems(JsonParser parser, byte[] body) throws IOException {
    if (!parser.isExpectedStartArrayToken()) {
      throw new IOException("Not a list of items");
    }
    List<ItemBytes> items = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      items.add(ItemBytes.read(parser, body));
    }
    return items;
  }
}
