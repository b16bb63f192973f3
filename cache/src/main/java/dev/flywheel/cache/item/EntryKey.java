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
import java.io.ByteArrayOutputStream;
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

  private final byte[] bytes;
  private final long id;

  private EntryKey(TableSchema table, byte[] bytes, long id) {
    this.table = table;
    this.bytes = bytes;
    this.id = id;
  }

  /** For an item or a partition, from its key's values and its scope. */
  public static EntryKey of(TableSchema table, List<Scalar> values, Scope scope) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int i = 0; i < values.size(); i++) {
      if (i > 0) {
        bytes.write(SEPARATOR);
      }
      bytes.writeBytes(values.get(i).text().getBytes(UTF_8));
    }
    return new EntryKey(table, bytes.toByteArray(), scope.id());
  }

  /** For one exact request, from its canonical bytes. */
  public static EntryKey ofRequest(TableSchema table, byte[] request) {
    return new EntryKey(table, request, Reply.crc32Of(request) * 0x9E3779B97F4A7C15L);
  }

  public TableSchema table() {
    return table;
  }

  /** The id of an item's or a partition's scope; for a request, just a hash. */
  public long id() {
    return id;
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
        && id == that.id
        && table == that.table
        && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id);
  }

  @Override
  public int compareTo(EntryKey other) {
    return Arrays.compare(bytes, other.bytes);
  }
}
