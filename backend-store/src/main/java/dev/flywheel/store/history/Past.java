package dev.flywheel.store.history;

import static java.util.Objects.requireNonNull;

import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.catalog.View;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.RowCursor;
import dev.flywheel.store.disk.RowKey;
import dev.flywheel.store.log.UndoLog;
import dev.flywheel.store.partition.HashRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's items as they were before a stamp, or a backup's. Part of the format.
 *
 * @param itemsId the id that owns the present items
 * @param historyId the id that owns their {@link UndoLog}, or 0 if they no longer change
 */
public record Past(int itemsId, int historyId, long stamp) {
  private static final int STEP_ROWS = 2000;
  private static final int STEP_BYTES = 1 << 20;

  /**
   * One item at the stamp, and at a later one. Items are encoded, and null where there was none.
   *
   * @param rowKey under the present items' id
   * @param changedAt the stamp of its last change between the two, or 0
   */
  @SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared with equals.
  public record Row(
      byte[] rowKey, byte @Nullable [] item, byte @Nullable [] later, long changedAt) {}

  /** Has a resource keep the rows that this reads. */
  public Resource heldBy(Resource resource) {
    return resource.holding(historyId == 0 ? List.of(itemsId) : List.of(itemsId, historyId), stamp);
  }

  public KeyRange all() {
    return Keyspace.ITEMS.of(itemsId).range();
  }

  /** The row keys of one partition. */
  public KeyRange of(HashRange partition) {
    byte[] from = Keyspace.ITEMS.of(itemsId).int32((int) partition.firstHash()).bytes();
    return new KeyRange(
        from,
        partition.toSlot() == HashRange.SLOTS
            ? all().to()
            : Keyspace.ITEMS.of(itemsId).int32((int) (partition.lastHash() + 1)).bytes());
  }

  /**
   * Reads the first rows of a range, a megabyte or so. None are left if it gives none.
   *
   * @param laterStamp the stamp for {@link Row#later}; not before this one
   */
  public List<Row> read(Ledger ledger, KeyRange range, long laterStamp) {
    List<Row> rows = new ArrayList<>();
    try (View view = ledger.view();
        RowCursor items = view.rows().cursor(range);
        RowCursor changes =
            view.rows()
                .cursor(
                    new KeyRange(
                        inHistory(range.from()),
                        Arrays.equals(range.to(), all().to())
                            ? Keyspace.HISTORY.of(historyId).range().to()
                            : inHistory(range.to())))) {
      for (int bytes = 0; rows.size() < STEP_ROWS && bytes < STEP_BYTES; ) {
        byte[] rowKey = earlier(items.key(), itemOf(changes.key()));
        if (rowKey == null) {
          break;
        }
        Row row = merge(rowKey, items, changes, laterStamp);
        bytes +=
            (row.item == null ? 0 : row.item.length)
                + (row.later == null || row.changedAt == 0 ? 0 : row.later.length);
        rows.add(row);
      }
    }
    return rows;
  }

  /** A range's rows at the stamp. Each step is read when it is asked for. */
  Iterable<List<Row>> steps(Ledger ledger, KeyRange range) {
    return () ->
        Stream.iterate(
                read(ledger, range, stamp),
                rows -> !rows.isEmpty(),
                rows -> read(ledger, rest(range, rows), stamp))
            .iterator();
  }

  /** What is left of a range after these rows, which must be some. */
  public static KeyRange rest(KeyRange range, List<Row> read) {
    // Past the item's history too, whose keys go on with a stamp.
    return new KeyRange(KeyRange.of(read.get(read.size() - 1).rowKey).to(), range.to());
  }

  /** Moves both cursors past the item. */
  private Row merge(byte[] rowKey, RowCursor items, RowCursor changes, long laterStamp) {
    byte[] present = null;
    if (Arrays.equals(rowKey, items.key())) {
      present = items.value();
      items.next();
    }
    byte[] first = null;
    byte[] firstLater = null;
    long changedAt = 0;
    for (; Arrays.equals(rowKey, itemOf(changes.key())); changes.next()) {
      long at = UndoLog.stampIn(requireNonNull(changes.key()));
      if (at >= stamp && first == null) {
        first = changes.value();
      }
      if (at >= laterStamp && firstLater == null) {
        firstLater = changes.value();
      }
      changedAt = at >= stamp && at < laterStamp ? at : changedAt;
    }
    return new Row(
        rowKey,
        first == null ? present : UndoLog.itemIn(first),
        firstLater == null ? present : UndoLog.itemIn(firstLater),
        changedAt);
  }

  private byte[] inHistory(byte[] rowKey) {
    return RowKey.under(Keyspace.HISTORY.of(historyId), rowKey).bytes();
  }

  private byte @Nullable [] itemOf(byte @Nullable [] change) {
    return change == null
        ? null
        : Keyspace.ITEMS.of(itemsId).part(change, RowKey.BODY, change.length - Long.BYTES).bytes();
  }

  private static byte @Nullable [] earlier(byte @Nullable [] one, byte @Nullable [] other) {
    return one == null || (other != null && Arrays.compareUnsigned(other, one) < 0) ? other : one;
  }
}
