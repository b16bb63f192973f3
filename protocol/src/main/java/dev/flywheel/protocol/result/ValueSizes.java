package dev.flywheel.protocol.result;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.value.Utf8;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Measures attribute values as DynamoDB does, from their JSON and without building them. */
final class ValueSizes {
  static final int LIST_OR_MAP = 3;

  private ValueSizes() {}

  static int of(byte[] json, int from, int to) {
    try (JsonParser parser = Json.FACTORY.createParser(json, from, to - from)) {
      parser.nextToken();
      return skip(parser);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Passes over the value at whose start the parser stands, and returns its size. */
  static int skip(JsonParser parser) throws IOException {
    String type = parser.isExpectedStartObjectToken() ? parser.nextFieldName() : null;
    if (type == null) {
      throw new IOException("An attribute value has no type");
    }
    parser.nextToken();
    int size =
        switch (type) {
          case "S", "N", "B" -> scalar(type.charAt(0), parser);
          case "SS", "NS", "BS" -> set(type.charAt(0), parser);
          case "L", "M" -> LIST_OR_MAP + members(parser);
          case "BOOL", "NULL" -> 1;
          default -> throw new IOException("An attribute value has an unknown type");
        };
    if (parser.nextToken() != JsonToken.END_OBJECT) {
      throw new IOException("An attribute value has two types");
    }
    return size;
  }

  private static int members(JsonParser parser) throws IOException {
    int size = 0;
    while (!parser.nextToken().isStructEnd()) {
      if (parser.currentToken() == JsonToken.FIELD_NAME) {
        size += Utf8.length(parser.currentName());
        parser.nextToken();
      }
      size += 1 + skip(parser);
    }
    return size;
  }

  private static int set(char type, JsonParser parser) throws IOException {
    int size = 0;
    while (parser.nextToken() == JsonToken.VALUE_STRING) {
      size += scalar(type, parser);
    }
    return size;
  }

  private static int scalar(char type, JsonParser parser) throws IOException {
    return ofScalar(type, parser.getText());
  }

  static int ofScalar(char type, String text) {
    return switch (type) {
      case 'S' -> Utf8.length(text);
      case 'N' -> 1 + (significantDigits(text) + 1) / 2;
      default -> text.length() / 4 * 3 - (text.endsWith("==") ? 2 : text.endsWith("=") ? 1 : 0);
    };
  }

  private static int significantDigits(String number) {
    int first = -1;
    int last = -2;
    for (int i = 0; i < number.length(); i++) {
      if (number.charAt(i) > '0' && number.charAt(i) <= '9') {
        first = first < 0 ? i : first;
        last = i;
      }
    }
    return last - first + 1;
  }
}
