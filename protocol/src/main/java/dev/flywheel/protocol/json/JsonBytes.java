package dev.flywheel.protocol.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;

/** JSON that is put together from parts that are JSON already. */
public final class JsonBytes {
  private byte[] bytes;
  private int length;

  public JsonBytes(int expectedLength) {
    bytes = new byte[expectedLength];
  }

  public JsonBytes append(byte[] json, int from, int to) {
    makeRoom(to - from);
    System.arraycopy(json, from, bytes, length, to - from);
    length += to - from;
    return this;
  }

  public JsonBytes append(char punctuation) {
    makeRoom(1);
    bytes[length++] = (byte) punctuation;
    return this;
  }

  public JsonBytes append(JsonNode value) {
    return append(Json.bytes(value));
  }

  public JsonBytes append(long number) {
    return append(Long.toString(number).getBytes(UTF_8));
  }

  public JsonBytes append(boolean value) {
    return append(Boolean.toString(value).getBytes(UTF_8));
  }

  /** Adds a string in its quotes, and returns the text's length in UTF-8. */
  public int string(String text) {
    byte[] plain = text.getBytes(UTF_8);
    append('"')
        .append(needsEscapes(plain) ? JsonStringEncoder.getInstance().quoteAsUTF8(text) : plain)
        .append('"');
    return plain.length;
  }

  /** Starts a field of an object. Its value comes next. */
  public JsonBytes field(String name) {
    var unused = comma().string(name);
    return append(':');
  }

  /** Adds a comma, unless an object or a list has just begun. */
  public JsonBytes comma() {
    return bytes[length - 1] == '{' || bytes[length - 1] == '[' ? this : append(',');
  }

  public int length() {
    return length;
  }

  /** Takes back all that was added since the length was this. */
  public void truncate(int earlierLength) {
    length = earlierLength;
  }

  public byte[] toBytes() {
    return length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
  }

  private JsonBytes append(byte[] json) {
    return append(json, 0, json.length);
  }

  private static boolean needsEscapes(byte[] text) {
    for (byte next : text) {
      if ((next >= 0 && next < ' ') || next == '"' || next == '\\') {
        return true;
      }
    }
    return false;
  }

  private void makeRoom(int more) {
    if (length + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(length + more, bytes.length + bytes.length / 2));
    }
  }
}
