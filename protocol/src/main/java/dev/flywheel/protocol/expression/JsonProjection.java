package dev.flywheel.protocol.expression;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.json.JsonBytes;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Applies a projection to an attribute value's JSON. It gives what {@link Projection#apply} gives,
 * but builds nothing, and reads a list only as far as the last element wanted.
 */
public final class JsonProjection {
  private final JsonParser parser;
  private final byte[] json;
  private final int offset;
  private final JsonBytes out;

  private JsonProjection(JsonParser parser, byte[] json, int offset, JsonBytes out) {
    this.parser = parser;
    this.json = json;
    this.offset = offset;
    this.out = out;
  }

  /**
   * Writes what the projection takes of one of its attributes, whose value lies between the
   * offsets.
   *
   * @return whether it takes anything. If not, the caller must discard what was written.
   */
  public static boolean write(
      Projection projection, String attribute, byte[] json, int from, int to, JsonBytes out) {
    PathTree tree = requireNonNull(projection.tree().entries.get(attribute));
    if (tree.isLeaf()) {
      out.append(json, from, to);
      return true;
    }
    try (JsonParser parser = Json.FACTORY.createParser(json, from, to - from)) {
      parser.nextToken();
      return new JsonProjection(parser, json, from, out).value(tree, true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Leaves the parser at the value's end, unless this is the last value that anyone wants. */
  private boolean value(PathTree tree, boolean isLast) throws IOException {
    if (tree.isLeaf()) {
      int from = offset + (int) parser.currentTokenLocation().getByteOffset();
      parser.skipChildren();
      out.append(json, from, offset + (int) parser.currentLocation().getByteOffset());
      return true;
    }
    boolean wantsList = tree.entries.isEmpty();
    String type = parser.nextFieldName();
    parser.nextToken();
    boolean found = false;
    if (type.equals(wantsList ? "L" : "M")) {
      out.append('{').field(type).append(wantsList ? '[' : '{');
      found = members(tree, wantsList, isLast);
      out.append(wantsList ? ']' : '}').append('}');
    } else if (!isLast) {
      parser.skipChildren();
    }
    if (!isLast) {
      parser.nextToken();
    }
    return found;
  }

  private boolean members(PathTree tree, boolean inList, boolean isLast) throws IOException {
    boolean found = false;
    int left = inList ? tree.elements.size() : tree.entries.size();
    for (int index = 0; !(isLast && left == 0) && !parser.nextToken().isStructEnd(); index++) {
      String name = inList ? null : parser.currentName();
      if (name != null) {
        parser.nextToken();
      }
      PathTree branch = name == null ? tree.elements.get(index) : tree.entries.get(name);
      if (branch == null) {
        parser.skipChildren();
        continue;
      }
      int before = out.length();
      var unused = name == null ? out.comma() : out.field(name);
      left--;
      if (value(branch, isLast && left == 0)) {
        found = true;
      } else {
        out.truncate(before);
      }
    }
    return found;
  }
}
