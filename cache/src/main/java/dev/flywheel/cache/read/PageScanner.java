package dev.flywheel.cache.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.flywheel.cache.entry.EntryKey;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Scans a Query or a Scan. Its key is every other parameter, written so that two requests give the
 * same bytes exactly when they differ only in white space, escapes and the order of fields.
 */
final class PageScanner implements Scanner {
  // No character is written with a byte this high, so text needs no escaping.
  private static final byte END_TEXT = (byte) 0xff;
  private static final int TOKEN = 0xc0;

  /** Where one field of an object lies in the output. */
  private record Span(int from, int to) {}

  private final List<Span> parameters = new ArrayList<>();
  private byte[] out;
  private int length;

  private String tableName = "";
  private @Nullable ReturnConsumedCapacity capacity;
  private boolean sawConsistentRead;

  private PageScanner(Request request) {
    out = new byte[request.body().length + 8];
    out[length++] = (byte) (request.operation() == Operation.QUERY ? 'Q' : 'S');
  }

  static @Nullable PageScanner scan(Request request) {
    PageScanner scanner = new PageScanner(request);
    return scanner.accepts(request.body()) ? scanner : null;
  }

  @Override
  public String tableName() {
    return tableName;
  }

  @Override
  public ReturnConsumedCapacity capacity() {
    return capacity == null ? ReturnConsumedCapacity.NONE : capacity;
  }

  @Override
  public EntryKey key(CachedTable table) {
    byte[] key = new byte[length];
    key[0] = out[0];
    copySorted(parameters, key, 1);
    return EntryKey.query(table, key);
  }

  /** Whether the body is one JSON object that asks for an eventually consistent read. */
  private boolean accepts(byte[] body) {
    try (JsonParser parser = Json.FACTORY.createParser(body)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        return false;
      }
      for (String name; (name = parser.nextFieldName()) != null; ) {
        if (!parameter(name, parser.nextToken(), parser)) {
          return false;
        }
      }
      return parser.nextToken() == null;
    } catch (IOException malformed) {
      return false;
    }
  }

  private boolean parameter(String name, JsonToken value, JsonParser parser) throws IOException {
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
        capacity =
            value == JsonToken.VALUE_NULL ? capacity() : Scanner.capacityOf(parser.getText());
        return first && capacity != null;
      }
      default -> {
        return parameters.add(field(name, parser));
      }
    }
  }

  private Span field(String name, JsonParser parser) throws IOException {
    int from = length;
    makeRoom(3 * name.length() + 1);
    for (int i = 0; i < name.length(); i++) {
      character(name.charAt(i));
    }
    out[length++] = END_TEXT;
    value(parser);
    return new Span(from, length);
  }

  private void value(JsonParser parser) throws IOException {
    JsonToken token = parser.currentToken();
    token(token);
    if (token == JsonToken.START_OBJECT) {
      object(parser);
    } else if (token == JsonToken.START_ARRAY) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        value(parser);
      }
      token(JsonToken.END_ARRAY);
    } else {
      char[] text = parser.getTextCharacters();
      int end = parser.getTextOffset() + parser.getTextLength();
      makeRoom(3 * parser.getTextLength() + 1);
      for (int i = parser.getTextOffset(); i < end; i++) {
        character(text[i]);
      }
      out[length++] = END_TEXT;
    }
  }

  private void object(JsonParser parser) throws IOException {
    int from = length;
    List<Span> fields = new ArrayList<>(4);
    for (String name; (name = parser.nextFieldName()) != null; ) {
      parser.nextToken();
      fields.add(field(name, parser));
    }
    if (fields.size() > 1) {
      byte[] sorted = new byte[length - from];
      copySorted(fields, sorted, 0);
      System.arraycopy(sorted, 0, out, from, sorted.length);
    }
    token(JsonToken.END_OBJECT);
  }

  private void copySorted(List<Span> fields, byte[] target, int offset) {
    fields.sort((a, b) -> Arrays.compare(out, a.from(), a.to(), out, b.from(), b.to()));
    int at = offset;
    for (Span field : fields) {
      System.arraycopy(out, field.from(), target, at, field.to() - field.from());
      at += field.to() - field.from();
    }
  }

  private void token(JsonToken token) {
    makeRoom(1);
    out[length++] = (byte) (TOKEN + token.id());
  }

  /** Unlike UTF-8, this keeps half a surrogate pair distinct from a question mark. */
  private void character(char c) {
    if (c < 0x80) {
      out[length++] = (byte) c;
    } else {
      out[length++] = (byte) (0x80 | c >> 12);
      out[length++] = (byte) (0x80 | (c >> 6 & 0x3f));
      out[length++] = (byte) (0x80 | (c & 0x3f));
    }
  }

  private void makeRoom(int bytes) {
    if (length + bytes > out.length) {
      out = Arrays.copyOf(out, Math.max(length + bytes, 2 * out.length));
    }
  }
}
