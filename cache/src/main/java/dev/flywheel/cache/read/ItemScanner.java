package dev.flywheel.cache.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flywheel.cache.entry.EntryKey;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.table.KeyAttribute;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Scans a GetItem that has no projection and no escapes, as nearly all have none.
 *
 * <p>The key's bytes are used as they stand. Entries are keyed by canonical text, so a key that is
 * spelled otherwise, or is invalid, just finds nothing here and is then read in full.
 */
final class ItemScanner implements Scanner {
  private static final byte[] TABLE_NAME = ascii("\"TableName\"");
  private static final byte[] KEY = ascii("\"Key\"");
  private static final byte[] CONSISTENT_READ = ascii("\"ConsistentRead\"");
  private static final byte[] CAPACITY = ascii("\"ReturnConsumedCapacity\"");
  private static final byte[] FALSE = ascii("false");

  /** Where one attribute of the key lies in the body. Its type is one letter. */
  private record Attribute(int nameFrom, int nameTo, byte type, int from, int to) {}

  private final byte[] json;
  private int at;

  /** Where the last string read starts. It ends before the quote that precedes {@link #at}. */
  private int from;

  private @Nullable String tableName;
  private @Nullable ReturnConsumedCapacity capacity;
  private boolean sawConsistentRead;
  private @Nullable Attribute first;
  private @Nullable Attribute second;

  private ItemScanner(byte[] json) {
    this.json = json;
  }

  static @Nullable ItemScanner scan(Request request) {
    ItemScanner scanner = new ItemScanner(request.body());
    return scanner.object() ? scanner : null;
  }

  @Override
  public String tableName() {
    return tableName == null ? "" : tableName;
  }

  @Override
  public ReturnConsumedCapacity capacity() {
    return capacity == null ? ReturnConsumedCapacity.NONE : capacity;
  }

  @Override
  public @Nullable EntryKey key(CachedTable table) {
    List<KeyAttribute> key = table.key();
    if (first == null || key.size() != (second == null ? 1 : 2)) {
      return null;
    }
    boolean inOrder = is(first, key.get(0));
    if (second == null) {
      return inOrder ? EntryKey.item(table, bytes(first), null) : null;
    }
    if (inOrder) {
      return is(second, key.get(1)) ? EntryKey.item(table, bytes(first), bytes(second)) : null;
    }
    return is(second, key.get(0)) && is(first, key.get(1))
        ? EntryKey.item(table, bytes(second), bytes(first))
        : null;
  }

  private boolean object() {
    if (!take('{')) {
      return false;
    }
    do {
      if (!parameter()) {
        return false;
      }
    } while (take(','));
    return take('}') && skipSpace() == json.length;
  }

  private boolean parameter() {
    if (tableName == null && take(TABLE_NAME)) {
      tableName = take(':') && string() ? text() : null;
      return tableName != null;
    }
    if (first == null && take(KEY)) {
      first = take(':') && take('{') ? attribute() : null;
      if (first != null && take(',')) {
        second = attribute();
        return second != null && take('}');
      }
      return first != null && take('}');
    }
    if (capacity == null && take(CAPACITY)) {
      capacity = take(':') && string() ? Scanner.capacityOf(text()) : null;
      return capacity != null;
    }
    boolean repeated = sawConsistentRead;
    sawConsistentRead = true;
    return !repeated && take(CONSISTENT_READ) && take(':') && take(FALSE);
  }

  private @Nullable Attribute attribute() {
    if (!string()) {
      return null;
    }
    int nameFrom = from;
    int nameTo = at - 1;
    if (!take(':') || !take('{') || !string() || at - from != 2) {
      return null;
    }
    byte type = json[from];
    if (!take(':') || !string()) {
      return null;
    }
    Attribute attribute = new Attribute(nameFrom, nameTo, type, from, at - 1);
    return take('}') ? attribute : null;
  }

  private boolean string() {
    if (!take('"')) {
      return false;
    }
    from = at;
    for (int i = from; i < json.length && json[i] != '\\' && (json[i] & 0xff) >= ' '; i++) {
      if (json[i] == '"') {
        at = i + 1;
        return true;
      }
    }
    return false;
  }

  /** A name beyond ASCII comes out garbled, and so matches no table. */
  private String text() {
    return new String(json, from, at - 1 - from, ISO_8859_1);
  }

  private boolean take(char expected) {
    if (skipSpace() == json.length || json[at] != expected) {
      return false;
    }
    at++;
    return true;
  }

  private boolean take(byte[] expected) {
    int end = skipSpace() + expected.length;
    if (end > json.length || !Arrays.equals(json, at, end, expected, 0, expected.length)) {
      return false;
    }
    at = end;
    return true;
  }

  private int skipSpace() {
    while (at < json.length && isSpace(json[at])) {
      at++;
    }
    return at;
  }

  private static boolean isSpace(byte b) {
    return b <= ' ' && (b == ' ' || b == '\n' || b == '\r' || b == '\t');
  }

  /** A byte beyond ASCII is negative, and equals no character. */
  private boolean is(Attribute given, KeyAttribute wanted) {
    String name = wanted.name();
    boolean same =
        given.type() == wanted.type().name().charAt(0)
            && given.nameTo() - given.nameFrom() == name.length();
    for (int i = 0; same && i < name.length(); i++) {
      same = json[given.nameFrom() + i] == name.charAt(i);
    }
    return same;
  }

  private byte[] bytes(Attribute attribute) {
    return Arrays.copyOfRange(json, attribute.from(), attribute.to());
  }

  private static byte[] ascii(String text) {
    return text.getBytes(ISO_8859_1);
  }
}
