package dev.flywheel.store.read;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.request.PageRequest;
import dev.flywheel.protocol.request.QueryRequest;
import dev.flywheel.protocol.request.ScanRequest;
import dev.flywheel.protocol.request.Select;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.catalog.View;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Query and Scan. */
public final class PageOperations {
  private PageOperations() {}

  public static ObjectNode query(QueryRequest request, View view, Meter meter) {
    PageRequest page = request.page();
    Source source = sourceOf(page, view, meter);
    KeyRange range = source.range(source.rules().check(request));
    byte[] start = startRow(page, source);
    KeyRange rest = start == null ? range : range.after(start, request.forward());
    Page rows = read(page, source, rest, request.forward(), view, meter);
    return reply(page, rows, key -> source.rules().isLastPossible(request, key), meter);
  }

  public static ObjectNode scan(ScanRequest request, View view, Meter meter) {
    Source source = sourceOf(request.page(), view, meter);
    source.rules().checkStart(request.page().exclusiveStartKey());
    byte[] start = startRow(request.page(), source);
    KeyRange range = source.segment(request.segment(), request.totalSegments());
    if (start != null && !range.contains(start)) {
      throw DynamoException.validation(
          "The provided starting key is invalid: Invalid ExclusiveStartKey. Please use ExclusiveStartKey with correct Segment. TotalSegments: %d Segment: %d"
              .formatted(request.totalSegments(), request.segment()));
    }
    KeyRange rest = start == null ? range : range.after(start, true);
    Page rows = read(request.page(), source, rest, true, view, meter);
    return reply(request.page(), rows, key -> false, meter);
  }

  private static Page read(
      PageRequest request, Source source, KeyRange range, boolean forward, View view, Meter meter) {
    boolean fetch = source.rules().needsFetch(request);
    Page page =
        new Page(
            source,
            view.rows(),
            request.filter(),
            request.limit(),
            request.consistentRead(),
            fetch);
    page.read(List.of(range), forward, meter);
    return page;
  }

  private static ObjectNode reply(
      PageRequest request, Page page, Predicate<Item> isLastPossible, Meter meter) {
    ObjectNode reply = Json.object();
    if (request.select() != Select.COUNT) {
      ArrayNode items = reply.putArray("Items");
      for (Item item : page.items()) {
        items.add(ItemReader.render(item, request.projection()));
      }
    }
    reply.put("Count", page.items().size()).put("ScannedCount", page.scanned());
    page.reportLastKey(reply, isLastPossible);
    return request.returnConsumedCapacity().report(reply, meter.consumed(request.tableName()));
  }

  private static Source sourceOf(PageRequest page, View view, Meter meter) {
    return Source.of(
        view.catalog(), meter, page.tableName(), page.indexName(), page.consistentRead());
  }

  private static byte @Nullable [] startRow(PageRequest page, Source source) {
    return page.exclusiveStartKey() == null ? null : source.startRow(page.exclusiveStartKey());
  }
}
