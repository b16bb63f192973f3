package dev.flywheel.store.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.memory.HeapCost;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** DynamoDB JSON: one {@code {"Item":{...}}} on each line. */
final class JsonLines implements ItemSource {
  /** More than the trees of any valid item take. */
  private static final long MAX_TREE_BYTES = 96 << 20;

  private final BufferedReader in;
  private long line;

  JsonLines(Reader in) {
    this.in = new BufferedReader(in);
  }

  @Override
  public @Nullable Item next() throws IOException {
    String text;
    do {
      line++;
      text = in.readLine();
    } while (text != null && text.isBlank());
    if (text == null) {
      return null;
    }
    byte[] json = ValueJson.encodable(text).getBytes(UTF_8);
    if (HeapCost.ofTrees(json) > MAX_TREE_BYTES) {
      throw DynamoException.validation("Item size has exceeded the maximum allowed size");
    }
    JsonNode item;
    try {
      item = Json.parseObject(json).path("Item");
    } catch (DynamoException malformed) {
      throw DynamoException.validation("it is not one whole object of valid JSON");
    }
    if (!item.isObject()) {
      throw DynamoException.validation("it is not of the form {\"Item\":{...}}");
    }
    return ValueJson.readItem(item);
  }

  @Override
  public long line() {
    return line;
  }
}
