package dev.flywheel.cache.item;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.cache.budget.HeapBudget;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.table.KeyAttribute;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Names an item, a partition or an exact request within one table. Keys are compared whole, and
 * ordered too, so that chosen collisions can neither give a wrong answer nor slow a map.
 */
public final class EntryKey implements Comparable<EntryKey> {
  /** Never a byte of UTF-8. */
  private static final byte SEPARATOR = (byte) 0xff;

  /** Compared by identity, so that nothing cached outlives the schema under which it was read. */
  private final TableSchema table;

  /** An item's values, parted by separators. Any other key starts with one, as no item's can. */
  private final byte[] bytes;

  private final int hash;
  private final long id;

  private EntryKey(TableSchema table, byte[] bytes, long id) {
    this.table = table;
    this.bytes = bytes;
    this.hash = Reply.crc32Of(bytes);
    this.id = id;
  }

  /** For an item, from its key's values and its scope. */
  public static EntryKey ofItem(TableSchema table, List<Scalar> values, Scope scope) {
    return new EntryKey(table, spell(values), scope.id());
  }

  /**
   * Equal to the key of the item whose values have these canonical spellings. It has no {@link
   * #id}, so it is good only for looking up that item's entry.
   */
  public static EntryKey toFindItem(TableSchema table, byte[] partition, byte @Nullable [] sort) {
    return new EntryKey(table, sort == null ? partition : join(partition, sort), 0);
  }

  /** For a partition of a table or an index, from its key's values and its scope. */
  public static EntryKey ofPartition(TableSchema table, List<Scalar> values, Scope scope) {
    byte[] place = ByteBuffer.allocate(1 + Long.BYTES).put(SEPARATOR).putLong(scope.id()).array();
    return new EntryKey(table, join(place, spell(values)), scope.id());
  }

  /** For one exact request, from its canonical bytes. */
  public static EntryKey ofRequest(TableSchema table, byte[] request) {
    return new EntryKey(
        table, join(new byte[0], request), Reply.crc32Of(request) * 0x9E3779B97F4A7C15L);
  }

  public TableSchema table() {
    return table;
  }

  /** The id of an item's or a partition's scope; for a request, just a hash. */
  public long id() {
    return id;
  }

  /** Equal for the items of one partition. */
  long partitionHash() {
    int length = 0;
    while (length < bytes.length && bytes[length] != SEPARATOR) {
      length++;
    }
    long sum = Reply.crc32Of(Arrays.copyOf(bytes, length)) + 31L * table.name().hashCode();
    return sum * 0x9E3779B97F4A7C15L;
  }

  /** What tells it from the table's other keys. Not to be changed. */
  public byte[] bytes() {
    return bytes;
  }

  /** The primary key that an item's key was made from. */
  public Item primaryKey() {
    Map<String, AttributeValue> attributes = new LinkedHashMap<>();
    int from = 0;
    for (KeyAttribute attribute : table.key().attributes()) {
      int to = from;
      while (to < bytes.length && bytes[to] != SEPARATOR) {
        to++;
      }
      String text = new String(bytes, from, to - from, UTF_8);
      attributes.put(attribute.name(), ValueJson.readScalar(attribute.type(), text));
      from = to + 1;
    }
    return new Item(attributes);
  }

  public int heapBytes() {
    return 32 + HeapBudget.ofArray(bytes.length);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean equals(@Nullable Object other) {
    return other instanceof EntryKey that
        && hash == that.hash
        && table == that.table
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

  private static byte[] spell(List<Scalar> values) {
    byte[] bytes = values.get(0).text().getBytes(UTF_8);
    for (int i = 1; i < values.size(); i++) {
      bytes = join(bytes, values.get(i).text().getBytes(UTF_8));
    }
    return bytes;
  }

  private static byte[] join(byte[] first, byte[] second) {
    byte[] both = Arrays.copyOf(first, first.length + 1 + second.length);
    both[first.length] = SEPARATOR;
    System.arraycopy(second, 0, both, first.length + 1, second.length);
    return both;
  }
}
