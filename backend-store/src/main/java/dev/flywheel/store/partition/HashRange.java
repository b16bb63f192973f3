package dev.flywheel.store.partition;

import dev.flywheel.store.disk.RowKey;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * A partition as it is stored: the hash slots from one, inclusive, to another, exclusive. A slot is
 * a hash's top ten bits. Sizes and heat are counted by slot, so a split needs to read no items.
 *
 * @param id unique within the table, and higher than that of any ancestor
 */
public record HashRange(int id, int fromSlot, int toSlot) {
  public static final int SLOTS = 1024;
  private static final int SLOT_SHIFT = 22;

  public static int slotOf(int hash) {
    return hash >>> SLOT_SHIFT;
  }

  /** The slot of an item's or an index entry's row key, or of a bound for such keys. */
  public static int slotOf(byte[] rowKey) {
    return slotOf(ByteBuffer.wrap(rowKey).getInt(RowKey.BODY));
  }

  /** This many ranges of about equal width, which cover all slots. */
  public static List<HashRange> evenly(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> new HashRange(i + 1, i * SLOTS / count, (i + 1) * SLOTS / count))
        .toList();
  }

  public long firstHash() {
    return (long) fromSlot << SLOT_SHIFT;
  }

  public long lastHash() {
    return ((long) toSlot << SLOT_SHIFT) - 1;
  }

  public double sum(IntToDoubleFunction weightOfSlot) {
    return IntStream.range(fromSlot, toSlot).mapToDouble(weightOfSlot).sum();
  }
}
