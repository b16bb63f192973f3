package dev.flywheel.cache.range;

import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.paging.PageLimits;
import dev.flywheel.protocol.paging.PageSource;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.result.Result;
import dev.flywheel.protocol.value.Item;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a fill read: every row from the query's start to the last of these.
 *
 * @param lastKey where the next page starts, unless this one reached the end of the key condition
 */
record FilledPage(List<Row> rows, @Nullable Item lastKey, Range.Unseen unseen) {
  /** A row, with the keys that place it. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Row(EntryKey item, byte[] sortKey, ItemBytes bytes) {}

  /** Null if the reply is not a page of whole rows in the order that was asked for. */
  static @Nullable FilledPage read(RowKeys keys, RangeQuery query, Result result) {
    PageSource source = keys.source();
    List<Row> rows = new ArrayList<>(result.items().size());
    byte[] previous = query.start == null ? null : query.start.sortKey();
    Item key = null;
    long bytes = 0;
    for (ItemBytes item : result.items()) {
      key = item.decode(source::isKey);
      if (source.tableKey().values(key) == null || source.key().values(key) == null) {
        return null;
      }
      byte[] sortKey = source.sortKey(key);
      int order =
          previous == null ? 1 : Arrays.compareUnsigned(sortKey, previous) * query.direction.step();
      if (order < (keys.hasTies() ? 0 : 1) || !query.bounds.contains(sortKey)) {
        return null;
      }
      rows.add(new Row(keys.itemKey(key), sortKey, item));
      previous = sortKey;
      bytes += item.size();
    }
    Item lastKey = result.lastEvaluatedKey();
    if (lastKey != null && !lastKey.equals(key)) {
      return null;
    }
    return new FilledPage(rows, lastKey, unseen(result, bytes));
  }

  /** A page that ends after so many of these rows, which must be one at least. */
  FilledPage firstRows(int count, RowKeys keys) {
    Item last = rows.get(count - 1).bytes.decode(keys.source()::isKey);
    return new FilledPage(rows.subList(0, count), last, unseen);
  }

  /** Whether its size may have ended it. Where a smaller page was cut, the next may not be. */
  boolean isLong() {
    long bytes = unseen.bytes() + rows.stream().mapToLong(row -> row.bytes.size()).sum();
    return PageLimits.isNearlyFull(rows.size() + unseen.rows(), bytes);
  }

  /** Whether it ended before both its limit and the end of the key condition. */
  boolean isCutShort(int limit) {
    return lastKey != null && rows.size() + unseen.rows() < limit;
  }

  /** A fill has no filter, so only shadow mode's model counts rows that it does not show. */
  private static Range.Unseen unseen(Result result, long seenBytes) {
    int rows = result.scannedCount() - result.items().size();
    if (rows <= 0) {
      return Range.Unseen.NONE;
    }
    return new Range.Unseen(
        rows, Math.max(0, result.fields().path(RangeCache.SCANNED_BYTES).asLong() - seenBytes));
  }
}
