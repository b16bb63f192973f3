package dev.flywheel.proxy.http;

import io.netty.util.AsciiString;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the headers of a {@link PlainRequest} lie. An SDK's heads differ in their values, and
 * seldom in those values' lengths, so one layout serves many. Checking that a head fits it is much
 * quicker than reading the head. Owned by one event loop.
 */
final class HeadLayout {
  private static final byte[] FIRST_LINE = AsciiString.of("POST / HTTP/1.1\r\n").toByteArray();
  private static final int MAX_HEADERS = 32;
  private static final int RECALLED_NAMES = 64;
  private static final int PROBES = 16;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long LETTERS = ONES * 'a';

  /** A header's name, in lower case, and the offsets of its value. */
  record Field(AsciiString name, int from, int to) {}

  private final Field[] fields;
  private final int length;

  // For each eight bytes of the head: which of them are not part of a value, and what turns those
  // into letters if they are as they were.
  private final long[] fixed;
  private final long[] toLetters;

  // The names that have been asked for, by their hashes, and what they found.
  private final @Nullable AsciiString[] asked = new AsciiString[RECALLED_NAMES];
  private final @Nullable Field[] found = new Field[RECALLED_NAMES];

  private HeadLayout(byte[] head, int length, List<Field> fields) {
    this.fields = fields.toArray(Field[]::new);
    this.length = length;
    byte[] mask = new byte[length];
    Arrays.fill(mask, (byte) 0xff);
    fields.forEach(field -> Arrays.fill(mask, field.from, field.to, (byte) 0));
    fixed = new long[(length + Long.BYTES - 1) / Long.BYTES];
    toLetters = new long[fixed.length];
    for (int i = 0; i < fixed.length; i++) {
      fixed[i] = word(mask, i);
      toLetters[i] = (word(head, i) ^ LETTERS) & fixed[i];
    }
  }

  /**
   * Reads a head, after whose available bytes there must be two zeros. Null unless it is whole, is
   * a {@code POST / HTTP/1.1}, and has distinct headers in printable ASCII.
   */
  static @Nullable HeadLayout of(byte[] head) {
    int at = FIRST_LINE.length;
    if (!Arrays.equals(head, 0, at, FIRST_LINE, 0, at)) {
      return null;
    }
    List<Field> fields = new ArrayList<>();
    while (!isLineEnd(head, at)) {
      Field field = fields.size() == MAX_HEADERS ? null : readField(head, at);
      if (field == null || find(fields, field.name) != null) {
        return null;
      }
      fields.add(field);
      at = field.to + 2;
    }
    return new HeadLayout(head, at + 2, fields);
  }

  /** With the empty line. */
  int length() {
    return length;
  }

  /** Whether {@link #of} would give this very layout. */
  boolean fits(byte[] head, int available) {
    if (available < length || head[length - 1] != '\n' || head[length - 3] != '\n') {
      return false;
    }
    // The last word is taken apart, which leaves a loop that the compiler can unroll.
    int last = fixed.length - 1;
    long word = word(head, last) ^ toLetters[last];
    long marks = marksOfUnprintable(word);
    long wrong = (word ^ LETTERS) & fixed[last];
    for (int i = 0; i < last; i++) {
      word = (long) WORDS.get(head, i * Long.BYTES) ^ toLetters[i];
      marks |= marksOfUnprintable(word);
      wrong |= (word ^ LETTERS) & fixed[i];
    }
    wrong |= marks & (ONES << 7);
    for (Field field : fields) {
      wrong |=
          field.to > field.from && (head[field.from] == ' ' || head[field.to - 1] == ' ') ? 1 : 0;
    }
    return wrong == 0;
  }

  /** The header of a name that is given in lower case. */
  @Nullable Field field(AsciiString name) {
    int slot = name.hashCode() & (RECALLED_NAMES - 1);
    while (!name.equals(asked[slot])) {
      if (asked[slot] == null || slot % PROBES == PROBES - 1) {
        asked[slot] = name;
        found[slot] = find(Arrays.asList(fields), name);
        break;
      }
      slot++;
    }
    return found[slot];
  }

  /** A byte below a space or above a tilde sets a byte's high bit. */
  private static long marksOfUnprintable(long word) {
    return (word - ONES * ' ') | (word + ONES);
  }

  /** The last overlaps the one before it, so as to end with the head. */
  private long word(byte[] bytes, int number) {
    return (long) WORDS.get(bytes, Math.min(number * Long.BYTES, length - Long.BYTES));
  }

  private static @Nullable Field readField(byte[] head, int start) {
    int colon = start;
    while (isInName(head[colon])) {
      colon++;
    }
    if (colon == start || head[colon] != ':') {
      return null;
    }
    int from = colon + 1;
    while (head[from] == ' ') {
      from++;
    }
    int to = from;
    while (head[to] >= ' ' && head[to] <= '~') {
      to++;
    }
    return isLineEnd(head, to) && (to == from || head[to - 1] != ' ')
        ? new Field(new AsciiString(head, start, colon - start, true).toLowerCase(), from, to)
        : null;
  }

  private static @Nullable Field find(List<Field> fields, AsciiString name) {
    for (Field field : fields) {
      if (Headers.same(field.name, name)) {
        return field;
      }
    }
    return null;
  }

  private static boolean isInName(byte next) {
    return ((next | 0x20) >= 'a' && (next | 0x20) <= 'z')
        || (next >= '0' && next <= '9')
        || next == '-';
  }

  private static boolean isLineEnd(byte[] head, int at) {
    return head[at] == '\r' && head[at + 1] == '\n';
  }
}
