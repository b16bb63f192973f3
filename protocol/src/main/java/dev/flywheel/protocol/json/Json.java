package dev.flywheel.protocol.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The one JSON configuration, for requests and replies alike. */
public final class Json {
  /** Each of an item's 32 levels takes two in JSON, and a request wraps the item in a few more. */
  private static final int MAX_DEPTH = 128;

  /** For streaming passes. */
  public static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_DEPTH)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  // A repeated field is refused: we and the backend might otherwise act on different copies of it.
  private static final ObjectMapper MAPPER =
      new ObjectMapper(FACTORY)
          .enable(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private static final ObjectReader PART =
      MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final ObjectWriter WRITER = MAPPER.writer();
  private static final ObjectWriter SORTED = WRITER.with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ArrayNode array() {
    return MAPPER.createArrayNode();
  }

  /**
   * Parses a body.
   *
   * @throws DynamoException if it is not one JSON object
   */
  public static ObjectNode parseObject(byte[] body) {
    try {
      if (MAPPER.readTree(body) instanceof ObjectNode object) {
        return object;
      }
      throw new DynamoException(ErrorType.SERIALIZATION, "The body is not a JSON object");
    } catch (StreamConstraintsException tooDeep) {
      throw DynamoException.validation("Nesting Levels have exceeded supported limits");
    } catch (IOException malformed) {
      // Jackson's message quotes the body, which must stay out of logs.
      throw new DynamoException(
          ErrorType.SERIALIZATION, "The body is not valid JSON, or repeats a field");
    }
  }

  /** Parses the value between two offsets of JSON that is known to be valid. */
  public static JsonNode parse(byte[] json, int from, int to) {
    try {
      return MAPPER.readTree(json, from, to - from);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads the value at whose start a streaming pass stands. */
  public static JsonNode readValue(JsonParser parser) throws IOException {
    return PART.readTree(parser);
  }

  public static byte[] bytes(JsonNode json) {
    return bytes(WRITER, json);
  }

  /** The same bytes for trees that differ only in the order of their fields. */
  public static byte[] sortedBytes(JsonNode json) {
    return bytes(SORTED, json);
  }

  private static byte[] bytes(ObjectWriter writer, JsonNode json) {
    try {
      return writer.writeValueAsBytes(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
