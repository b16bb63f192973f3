package dev.flywheel.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.HashedQueries.Row;
import dev.flywheel.protocol.paging.PageSource;
import dev.flywheel.protocol.request.PageRequest;
import dev.flywheel.protocol.request.QueryRequest;
import dev.flywheel.protocol.request.Select;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.result.Result;
import dev.flywheel.protocol.value.Item;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/**
 * Judges a page of a global index that has just been written. It must show every row as it is now,
 * but it may be short, and it may lack a new row whose key equals its start key or its last key.
 */
final class LaggingPage {
  private LaggingPage() {}

  /** {@code isNew} says whether a row has lately come to its place. */
  static void check(
      Result answer,
      QueryRequest query,
      HashedQueries queries,
      List<Row> selected,
      Predicate<Row> isNew) {
    PageRequest page = query.page();
    PageSource source = queries.sourceOf(query);
    Comparator<Row> order = HashedQueries.order(query);
    Item startKey = page.exclusiveStartKey();
    Item lastKey = answer.lastEvaluatedKey();
    Row start = startKey == null ? null : queries.rowOf(startKey, source);
    Row last = lastKey == null ? null : queries.rowOf(lastKey, source);
    List<Item> required = new ArrayList<>();
    List<Item> allowed = new ArrayList<>();
    for (Row row : selected) {
      boolean inPage =
          (start == null || order.compare(row, start) > 0)
              && (last == null || order.compare(row, last) <= 0);
      boolean atEdge = isTied(row, start) || isTied(row, last);
      if (inPage) {
        allowed.add(row.item());
      }
      if (inPage && !(atEdge && isNew.test(row))) {
        required.add(row.item());
      }
    }

    assertThat(answer.scannedCount())
        .isBetween(required.size(), Math.min(allowed.size(), page.limit()));
    if (last != null && start != null) {
      assertThat(order.compare(last, start)).as("the page moves on").isPositive();
    }
    if (page.select() == Select.COUNT) {
      return;
    }
    List<Item> items = answer.items().stream().map(ItemBytes::decode).toList();
    assertThat(without(items, HashedQueries.shown(allowed, page))).as("wrong rows").isEmpty();
    assertThat(without(HashedQueries.shown(required, page), items)).as("missing rows").isEmpty();
    if (page.projection() == null) {
      List<Row> rows = items.stream().map(item -> queries.rowOf(item, source)).toList();
      assertThat(rows.stream().filter(isNew.negate()))
          .as("rows it has shown")
          .isSortedAccordingTo(order);
      assertThat(rows.stream().map(row -> new Row(row.item(), row.sortKey(), 0)))
          .isSortedAccordingTo(order);
    }
  }

  private static boolean isTied(Row row, Row edge) {
    return edge != null && Arrays.equals(row.sortKey(), edge.sortKey());
  }

  private static List<Item> without(List<Item> items, List<Item> others) {
    List<Item> rest = new ArrayList<>(items);
    others.forEach(rest::remove);
    return rest;
  }
}
