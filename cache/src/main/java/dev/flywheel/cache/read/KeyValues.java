package dev.flywheel.cache.read;

import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.table.TableSchema;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where a request's bytes spell values of the types that keys have: S, N and B. Only a request
 * without escapes has these, since in such JSON every quote starts or ends a string.
 */
final class KeyValues {
  private final byte[] body;

  /** Where each value starts and ends, within its quotes. */
  private int[] bounds = new int[4];

  private int count;
  private int totalLength;

  private KeyValues(byte[] body) {
    this.body = body;
  }

  /** Null if a string has an escape or a byte that JSON forbids there, or does not end. */
  static @Nullable KeyValues in(byte[] body) {
    KeyValues values = new KeyValues(body);
    boolean afterType = false;
    for (int at = 0; at < body.length; at++) {
      byte next = body[at];
      if (next == '"') {
        int start = at + 1;
        at = endOfString(body, start);
        if (at < 0) {
          return null;
        }
        if (afterType) {
          values.add(start, at);
        }
        afterType = !afterType && at == start + 1 && isKeyType(body[start]);
      } else if (next != ':' && next > ' ') {
        afterType = false;
      }
    }
    return values;
  }

  int count() {
    return count;
  }

  /** The request's bytes, with each of these values left empty. */
  byte[] rest() {
    byte[] rest = new byte[body.length - totalLength];
    int from = 0;
    int length = 0;
    for (int i = 0; i <= count; i++) {
      int to = i < count ? bounds[2 * i] : body.length;
      System.arraycopy(body, from, rest, length, to - from);
      length += to - from;
      from = i < count ? bounds[2 * i + 1] : to;
    }
    return rest;
  }

  /**
   * The key that finds an item's entry, if its values are spelled in canonical form.
   *
   * @param partition the number of a value
   * @param sort the same, or negative if the table has no sort key
   */
  EntryKey itemKey(TableSchema table, int partition, int sort) {
    return EntryKey.toFindItem(table, value(partition), sort < 0 ? null : value(sort));
  }

  private byte[] value(int number) {
    return Arrays.copyOfRange(body, bounds[2 * number], bounds[2 * number + 1]);
  }

  private void add(int start, int end) {
    if (2 * count == bounds.length) {
      bounds = Arrays.copyOf(bounds, 8 * bounds.length);
    }
    bounds[2 * count] = start;
    bounds[2 * count++ + 1] = end;
    totalLength += end - start;
  }

  private static int endOfString(byte[] body, int start) {
    for (int at = start; at < body.length; at++) {
      int next = body[at] & 0xff;
      if (next == '"') {
        return at;
      }
      if (next < ' ' || next == '\\' || next == 0xff) {
        break;
      }
    }
    return -1;
  }

  private static boolean isKeyType(byte name) {
    return name == 'S' || name == 'N' || name == 'B';
  }
}
