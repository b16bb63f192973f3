package dev.flywheel.cache.entry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an entry answers: a table, and the canonical bytes of a primary key or of a query. Keys are
 * compared whole. They are ordered too, so that chosen collisions cannot slow the map.
 */
public final class EntryKey implements Comparable<EntryKey> {
  /** Never a byte of UTF-8. */
  private static final byte SEPARATOR = (byte) 0xff;

  private final CachedTable table;
  private final CacheKind kind;
  private final byte[] bytes;
  private final int hash;

  private EntryKey(CachedTable table, CacheKind kind, byte[] bytes) {
    this.table = table;
    this.kind = kind;
    this.bytes = bytes;
    // Arrays.hashCode alone collides often on short keys that differ in their last few digits.
    int mixed = table.hashCode();
    for (byte b : bytes) {
      mixed = (mixed ^ b) * 0x01000193;
    }
    this.hash = mixed;
  }

  public static EntryKey item(CachedTable table, List<Scalar> key) {
    return item(
        table,
        key.get(0).text().getBytes(UTF_8),
        key.size() > 1 ? key.get(1).text().getBytes(UTF_8) : null);
  }

  /** From the key values' {@link Scalar#text}, in UTF-8. */
  public static EntryKey item(CachedTable table, byte[] partition, byte @Nullable [] sort) {
    byte[] bytes = partition;
    if (sort != null) {
      bytes = Arrays.copyOf(partition, partition.length + 1 + sort.length);
      bytes[partition.length] = SEPARATOR;
      System.arraycopy(sort, 0, bytes, partition.length + 1, sort.length);
    }
    return new EntryKey(table, CacheKind.ITEM, bytes);
  }

  public static EntryKey query(CachedTable table, byte[] canonicalRequest) {
    return new EntryKey(table, CacheKind.QUERY, canonicalRequest);
  }

  public CachedTable table() {
    return table;
  }

  public CacheKind kind() {
    return kind;
  }

  /** An item key's values, as they were given to {@link #item}. */
  public List<String> texts() {
    for (int i = 0; i < bytes.length; i++) {
      if (bytes[i] == SEPARATOR) {
        return List.of(
            new String(bytes, 0, i, UTF_8), new String(bytes, i + 1, bytes.length - i - 1, UTF_8));
      }
    }
    return List.of(new String(bytes, UTF_8));
  }

  int length() {
    return bytes.length;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EntryKey that
        && table == that.table
        && kind == that.kind
        && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public int compareTo(EntryKey other) {
    return Arrays.compare(bytes, other.bytes);
  }
}
