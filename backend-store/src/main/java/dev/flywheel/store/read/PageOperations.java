package dev.flywheel.store.read;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.DocumentPath;
import dev.flywheel.protocol.expression.KeyCondition;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.PageRequest;
import dev.flywheel.protocol.request.QueryRequest;
import dev.flywheel.protocol.request.ScanRequest;
import dev.flywheel.protocol.request.Select;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.catalog.IndexDefinition;
import dev.flywheel.store.catalog.View;
import dev.flywheel.store.disk.KeyRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Query and Scan. */
public final class PageOperations {
  private PageOperations() {}

  public static ObjectNode query(QueryRequest request, View view, Meter meter) {
    PageRequest page = request.page();
    Source source = sourceOf(page, view, meter);
    byte[] start = startRow(page, source);
    KeyCondition.Selection selection = request.keyCondition().select(source.key());
    KeyRange range = source.range(selection);
    if (start != null && !range.contains(start)) {
      KeyRange partition =
          source.range(new KeyCondition.Selection(selection.partition(), List.of()));
      throw DynamoException.validation(
          partition.contains(start)
              ? "The provided starting key does not match the range key predicate"
              : "The provided starting key is outside query boundaries based on provided conditions");
    }
    for (DocumentPath path : page.filter().paths()) {
      if (source.key().has(path.attribute())) {
        throw DynamoException.validation(
            "Filter Expression can only contain non-primary key attributes: Primary key attribute: "
                + path.attribute());
      }
    }
    source.requireFilterable(page.filter());
    KeyRange rest = start == null ? range : range.after(start, request.forward());
    return read(page, source, rest, request.forward(), view, meter);
  }

  public static ObjectNode scan(ScanRequest request, View view, Meter meter) {
    Source source = sourceOf(request.page(), view, meter);
    byte[] start = startRow(request.page(), source);
    KeyRange range = source.segment(request.segment(), request.totalSegments());
    if (start != null && !range.contains(start)) {
      throw DynamoException.validation(
          "The provided starting key is invalid: Invalid ExclusiveStartKey. Please use ExclusiveStartKey with correct Segment. TotalSegments: %d Segment: %d"
              .formatted(request.totalSegments(), request.segment()));
    }
    return read(
        request.page(),
        source,
        start == null ? range : range.after(start, true),
        true,
        view,
        meter);
  }

  private static ObjectNode read(
      PageRequest request, Source source, KeyRange range, boolean forward, View view, Meter meter) {
    IndexDefinition index = source.index();
    Projection projection = request.projection();
    boolean fetch = projection != null && source.needsFetch(projection.paths());
    if (index != null
        && request.select() == Select.ALL_ATTRIBUTES
        && index.projection() != IndexDefinition.ProjectionType.ALL) {
      if (index.global()) {
        throw DynamoException.invalidParameter(
            "Select type ALL_ATTRIBUTES is not supported for global secondary index %s because its projection type is not ALL"
                .formatted(index.name()));
      }
      fetch = true;
    }
    Page page =
        new Page(
            source,
            view.rows(),
            request.filter(),
            request.limit(),
            request.consistentRead(),
            fetch);
    page.read(List.of(range), forward, meter);
    ObjectNode reply = Json.object();
    if (request.select() != Select.COUNT) {
      ArrayNode items = reply.putArray("Items");

      for (Item item : page.items()) {
        items.add(ItemReader.render(item, projection));
      }
    }
    page.reportLastKey(reply.put("Count", page.items().size()).put("ScannedCount", page.scanned()));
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
