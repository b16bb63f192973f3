package dev.flywheel.cache.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.flywheel.cache.entry.EntryKey;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.table.KeyAttribute;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.ValueJson;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Scans a GetItem that has no projection. */
final class ItemScanner extends Scanner {
  private record Attribute(String name, AttributeType type, String text) {
    boolean is(KeyAttribute attribute) {
      return type == attribute.type() && name.equals(attribute.name());
    }
  }

  private @Nullable Attribute first;
  private @Nullable Attribute second;

  static @Nullable ItemScanner scan(Request request) {
    ItemScanner scanner = new ItemScanner();
    return scanner.accepts(request.body()) ? scanner : null;
  }

  @Override
  boolean parameter(String name, JsonParser parser) throws IOException {
    if (!name.equals("Key") || first != null || !parser.isExpectedStartObjectToken()) {
      return false;
    }
    for (String attribute; (attribute = parser.nextFieldName()) != null; ) {
      Attribute read = second == null ? attribute(attribute, parser) : null;
      if (read == null) {
        return false;
      } else if (first == null) {
        first = read;
      } else {
        second = read;
      }
    }
    return first != null;
  }

  @Override
  @Nullable EntryKey key(CachedTable table) {
    List<KeyAttribute> key = table.key();
    if (first == null || key.size() != (second == null ? 1 : 2)) {
      return null;
    }
    if (second == null) {
      return first.is(key.get(0)) ? EntryKey.item(table, first.text(), null) : null;
    }
    Attribute partition = first.is(key.get(0)) ? first : second;
    Attribute sort = first.is(key.get(0)) ? second : first;
    return partition.is(key.get(0)) && sort.is(key.get(1))
        ? EntryKey.item(table, partition.text(), sort.text())
        : null;
  }

  private static @Nullable Attribute attribute(String name, JsonParser parser) throws IOException {
    if (parser.nextToken() != JsonToken.START_OBJECT) {
      return null;
    }
    AttributeType type =
        switch (String.valueOf(parser.nextFieldName())) {
          case "S" -> AttributeType.S;
          case "N" -> AttributeType.N;
          case "B" -> AttributeType.B;
          default -> null;
        };
    String text = type == null ? null : parser.nextTextValue();
    if (type == null || text == null || parser.nextToken() != JsonToken.END_OBJECT) {
      return null;
    }
    boolean canonical = type == AttributeType.N && isPlainInteger(text);
    return new Attribute(name, type, canonical ? text : ValueJson.readScalar(type, text).text());
  }

  /** Most numeric keys are such, and need no parsing to be canonical. */
  private static boolean isPlainInteger(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < (i == 0 ? '1' : '0') || c > '9') {
        return false;
      }
    }
    return !text.isEmpty();
  }
}
