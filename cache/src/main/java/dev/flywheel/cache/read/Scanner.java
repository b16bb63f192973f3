package dev.flywheel.cache.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.flywheel.cache.entry.EntryKey;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Finds a read's entry key in one streaming pass, without building a tree. Used once. */
abstract class Scanner {
  private String tableName = "";
  private @Nullable ReturnConsumedCapacity capacity;
  private boolean sawConsistentRead;

  /** The entry's key, or null if the request does not fit the table. */
  abstract @Nullable EntryKey key(CachedTable table);

  /** Takes in a parameter that shapes the answer, with the parser on its value's first token. */
  abstract boolean parameter(String name, JsonParser parser) throws IOException;

  final String tableName() {
    return tableName;
  }

  final ReturnConsumedCapacity capacity() {
    return capacity == null ? ReturnConsumedCapacity.NONE : capacity;
  }

  /** Whether the body is one JSON object that asks for an eventually consistent read. */
  final boolean accepts(byte[] body) {
    try (JsonParser parser = Json.FACTORY.createParser(body)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        return false;
      }
      for (String name; (name = parser.nextFieldName()) != null; ) {
        if (!field(name, parser.nextToken(), parser)) {
          return false;
        }
      }
      return parser.nextToken() == null;
    } catch (IOException | DynamoException malformed) {
      return false;
    }
  }

  private boolean field(String name, JsonToken value, JsonParser parser) throws IOException {
    switch (name) {
      case "TableName" -> {
        boolean first = tableName.isEmpty();
        tableName = parser.getText();
        return first && value == JsonToken.VALUE_STRING && !tableName.isEmpty();
      }
      case "ConsistentRead" -> {
        boolean first = !sawConsistentRead;
        sawConsistentRead = true;
        return first && (value == JsonToken.VALUE_FALSE || value == JsonToken.VALUE_NULL);
      }
      case "ReturnConsumedCapacity" -> {
        boolean first = capacity == null;
        capacity = value == JsonToken.VALUE_NULL ? capacity() : capacityOf(parser.getText());
        return first && capacity != null;
      }
      default -> {
        return parameter(name, parser);
      }
    }
  }

  private static @Nullable ReturnConsumedCapacity capacityOf(String text) {
    return switch (text) {
      case "NONE" -> ReturnConsumedCapacity.NONE;
      case "TOTAL" -> ReturnConsumedCapacity.TOTAL;
      case "INDEXES" -> ReturnConsumedCapacity.INDEXES;
      default -> null;
    };
  }
}
