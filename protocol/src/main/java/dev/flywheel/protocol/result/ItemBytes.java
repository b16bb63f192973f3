package dev.flywheel.protocol.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.flywheel.protocol.expression.JsonProjection;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.json.JsonBytes;
import dev.flywheel.protocol.json.Pieces;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.Utf8;
import dev.flywheel.protocol.value.ValueJson;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An item as JSON, with the offsets of its attributes. Immutable.
 *
 * <p>It is kept in the form of GetItem's reply, {@code {"Item":{...}}}, so that the commonest
 * answer needs no copy.
 */
public final class ItemBytes {
  private static final byte[] OPENING = "{\"Item\":{".getBytes(UTF_8);

  /** This object, and the headers of its two arrays. */
  private static final int OVERHEAD = 24 + 2 * 20;

  private final byte[] reply;

  /** Where each attribute's name starts, and last where one more would. A comma parts them. */
  private final int[] starts;

  private final int size;

  private ItemBytes(byte[] reply, int[] starts, int size) {
    this.reply = reply;
    this.starts = starts;
    this.size = size;
  }

  /** The item in canonical form. */
  public static ItemBytes of(Item item) {
    JsonBytes out = new JsonBytes(256).append(OPENING, 0, OPENING.length);
    int[] starts = new int[item.attributes().size() + 1];
    int count = 0;
    int size = 0;
    for (Map.Entry<String, AttributeValue> attribute : item.attributes().entrySet()) {
      starts[count] = out.length() + (count++ == 0 ? 0 : 1);
      size +=
          Utf8.length(attribute.getKey())
              + ValueWriter.write(attribute.getValue(), out.field(attribute.getKey()));
    }
    starts[count] = out.length() + (count == 0 ? 0 : 1);
    return new ItemBytes(out.append('}').append('}').toBytes(), starts, size);
  }

  /** Reads the item at whose start the parser stands. The parser must be reading these bytes. */
  static ItemBytes read(JsonParser parser, byte[] json) throws IOException {
    if (!parser.isExpectedStartObjectToken()) {
      throw new IOException("An item is not an object");
    }
    Builder item = new Builder();
    int size = 0;
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      int from = (int) parser.currentTokenLocation().getByteOffset();
      size += Utf8.length(parser.currentName());
      parser.nextToken();
      size += ValueSizes.skip(parser);
      item.add(json, from, (int) parser.currentLocation().getByteOffset());
    }
    return item.build(size);
  }

  /** GetItem's reply for this item. Not to be changed. */
  public byte[] asReply() {
    return reply;
  }

  /** The bytes that the item counts for in DynamoDB, give or take one for each number. */
  public int size() {
    return size;
  }

  public int attributeCount() {
    return starts.length - 1;
  }

  /** The length of its JSON. */
  public int length() {
    return reply.length - OPENING.length;
  }

  /** The heap that it takes. */
  public int heapBytes() {
    return OVERHEAD + reply.length + Integer.BYTES * starts.length;
  }

  public void writeTo(JsonBytes out) {
    out.append(reply, OPENING.length - 1, reply.length - 1);
  }

  public void addTo(Pieces body) {
    body.add(reply, OPENING.length - 1, reply.length - 1);
  }

  /** Decodes the attributes of these names, and no others. */
  public Item decode(Predicate<String> wanted) {
    Map<String, AttributeValue> attributes = new LinkedHashMap<>();
    for (int i = 0; i < starts.length - 1; i++) {
      String name = nameAt(i);
      if (wanted.test(name)) {
        attributes.put(name, ValueJson.read(Json.parse(reply, valueStart(i), end(i))));
      }
    }
    return new Item(attributes);
  }

  public Item decode() {
    return decode(name -> true);
  }

  /** The item with only the attributes of these names, as an index holds it. */
  public ItemBytes retain(Predicate<String> wanted) {
    Builder item = new Builder();
    int retainedSize = 0;
    for (int i = 0; i < starts.length - 1; i++) {
      String name = nameAt(i);
      if (wanted.test(name)) {
        item.add(reply, starts[i], end(i));
        retainedSize += Utf8.length(name) + ValueSizes.of(reply, valueStart(i), end(i));
      }
    }
    return item.build(retainedSize);
  }

  /** Writes what the item has at the projection's paths, or all of it if there is no projection. */
  public void writeTo(JsonBytes out, @Nullable Projection projection) {
    if (projection == null) {
      writeTo(out);
      return;
    }
    out.append('{');
    for (int i = 0; i < starts.length - 1; i++) {
      String name = nameAt(i);
      if (projection.attributes().contains(name)) {
        int before = out.length();
        out.comma().append(reply, starts[i], valueStart(i));
        if (!JsonProjection.write(projection, name, reply, valueStart(i), end(i), out)) {
          out.truncate(before);
        }
      }
    }
    out.append('}');
  }

  /** Whether both hold the same, whatever the order of attributes and of sets' members. */
  public static boolean same(@Nullable ItemBytes left, @Nullable ItemBytes right) {
    if (left == null || right == null) {
      return left == null && right == null;
    }
    return Arrays.equals(left.reply, right.reply)
        || (left.size == right.size && left.decode().equals(right.decode()));
  }

  private int end(int attribute) {
    return starts[attribute + 1] - 1;
  }

  private String nameAt(int attribute) {
    int from = starts[attribute] + 1;
    for (int at = from; reply[at] != '\\'; at++) {
      if (reply[at] == '"') {
        return new String(reply, from, at - from, UTF_8);
      }
    }
    return Json.parse(reply, starts[attribute], nameEnd(attribute)).textValue();
  }

  private int nameEnd(int attribute) {
    int at = starts[attribute] + 1;
    while (reply[at] != '"') {
      at += reply[at] == '\\' ? 2 : 1;
    }
    return at + 1;
  }

  private int valueStart(int attribute) {
    int at = nameEnd(attribute);
    while (reply[at] != '{') {
      at++;
    }
    return at;
  }

  /** Joins attributes that all lie in one array. */
  private static final class Builder {
    private byte[] source = OPENING;
    private int[] spans = new int[16];
    private int count;

    void add(byte[] json, int from, int to) {
      if (2 * count == spans.length) {
        spans = Arrays.copyOf(spans, 2 * spans.length);
      }
      source = json;
      spans[2 * count] = from;
      spans[2 * count++ + 1] = to;
    }

    ItemBytes build(int size) {
      int[] starts = new int[count + 1];
      starts[0] = OPENING.length;
      for (int i = 0; i < count; i++) {
        starts[i + 1] = starts[i] + spans[2 * i + 1] - spans[2 * i] + 1;
      }
      byte[] reply = Arrays.copyOf(OPENING, starts[count] + (count == 0 ? 2 : 1));
      for (int i = 0; i < count; i++) {
        System.arraycopy(source, spans[2 * i], reply, starts[i], spans[2 * i + 1] - spans[2 * i]);
        reply[starts[i + 1] - 1] = ',';
      }
      Arrays.fill(reply, reply.length - 2, reply.length, (byte) '}');
      return new ItemBytes(reply, starts, size);
    }
  }
}
