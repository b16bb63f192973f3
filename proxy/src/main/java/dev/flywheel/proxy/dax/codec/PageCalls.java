package dev.flywheel.proxy.dax.codec;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.result.Result;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.proxy.dax.cbor.Cbor;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Query and Scan: a table, Query's key condition, and options. */
final class PageCalls {
  private PageCalls() {}

  static Translation translate(DaxCall call, Decoder decoder) {
    String name = call.arguments().get(0).asText();
    TableSchema table = decoder.table(name);
    ObjectNode request = Json.object().put("TableName", name);
    ExpressionText expressions = new ExpressionText(decoder, request);
    if (call.method() == Method.QUERY) {
      expressions.addCondition("KeyConditionExpression", call.arguments().get(1));
    }
    Options options = call.options(request, expressions);
    boolean onIndex = request.has("IndexName");
    Cbor start = options.startKey();
    if (start != null) {
      request.set(
          "ExclusiveStartKey",
          onIndex
              ? decoder.namedValues(decoder.unwrap(start).last())
              : decoder.key(table.key(), start));
    }
    if (call.fromGo() && selectIsUnset(request, table)) {
      request.remove("Select");
    }
    Form form =
        new Form(
            table.key(),
            options.projection(),
            onIndex,
            request.path("Select").asText().equals("COUNT"));
    return new Translation(
        request,
        new ReplyForm((outer, page) -> Fields.write(outer, page, to -> form.write(to, page))));
  }

  /**
   * Go's client sends ALL_ATTRIBUTES when Select is unset. On a local index it may mean it, and
   * then dropping it would lose attributes.
   */
  private static boolean selectIsUnset(ObjectNode request, TableSchema table) {
    TableSchema.Index index = table.indexes().get(request.path("IndexName").asText());
    return request.path("Select").asText().equals("ALL_ATTRIBUTES")
        && (request.has("ProjectionExpression") || index == null || index.global());
  }

  private record Form(
      KeySchema key, @Nullable Projection projection, boolean onIndex, boolean onlyCounts) {
    void write(Encoder to, Result page) throws IOException {
      if (!onlyCounts) {
        to.out.writeFieldId(Fields.ITEMS);
        to.array(page.items(), item -> writeItem(to, item.decode()));
      }
      to.out.writeFieldId(Fields.COUNT);
      to.out.writeNumber(page.fields().path("Count").asInt(page.items().size()));
      to.out.writeFieldId(Fields.SCANNED_COUNT);
      to.out.writeNumber(page.scannedCount());
      Item last = page.lastEvaluatedKey();
      if (last != null) {
        to.out.writeFieldId(Fields.LAST_KEY);
        if (onIndex) {
          to.indexKey(last);
        } else {
          to.key(key, last);
        }
      }
    }

    private void writeItem(Encoder to, Item item) throws IOException {
      if (projection != null) {
        to.item(key, projection, item);
        return;
      }
      to.out.writeStartArray(null, 2);
      to.key(key, item);
      to.attributes(key, item);
      to.out.writeEndArray();
    }
  }
}
