package dev.flywheel.store.read;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.BatchGetItemRequest;
import dev.flywheel.protocol.request.GetItemRequest;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.catalog.View;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** GetItem and BatchGetItem. */
public final class GetOperations {
  /** A batch's reply holds no more: 52 items of 300 KB, as DynamoDB documents. */
  private static final int MAX_BATCH_BYTES = 16_000_000;

  private GetOperations() {}

  public static ObjectNode get(GetItemRequest request, View view, Meter meter) {
    Item item =
        ItemReader.of(view.catalog(), meter, request.tableName(), request.key())
            .read(view.rows(), meter, request.consistentRead(), 1);
    ObjectNode reply = Json.object();
    if (item != null) {
      reply.set("Item", ItemReader.render(item, request.projection()));
    }
    return request.returnConsumedCapacity().report(reply, meter.consumed(request.tableName()));
  }

  /** Leaves throttled keys unprocessed, and fails only if all are. */
  public static ObjectNode batch(BatchGetItemRequest request, View view, Meter meter) {
    List<ItemReader> readers = new ArrayList<>();
    for (BatchGetItemRequest.TableReads reads : request.tables()) {
      reads
          .keys()
          .forEach(
              key -> readers.add(ItemReader.of(view.catalog(), meter, reads.tableName(), key)));
    }
    if (request.tables().size() > 1 && ItemReader.anyShareAnItem(readers)) {
      throw BatchGetItemRequest.duplicateKeys();
    }
    ObjectNode reply = Json.object();
    ObjectNode responses = reply.putObject("Responses");
    ObjectNode unprocessed = reply.putObject("UnprocessedKeys");
    Iterator<ItemReader> next = readers.iterator();
    long bytes = 0;
    int throttled = 0;
    for (BatchGetItemRequest.TableReads reads : request.tables()) {
      ArrayNode items = responses.putArray(reads.tableName());
      List<Item> left = new ArrayList<>();
      for (Item key : reads.keys()) {
        ItemReader reader = next.next();
        try {
          Item item =
              bytes > MAX_BATCH_BYTES
                  ? null
                  : reader.read(view.rows(), meter, reads.consistentRead(), 1);
          if (item != null && reads.projection() != null) {
            item = reads.projection().apply(item);
          }
          bytes += item == null ? 0 : item.size();
          if (bytes > MAX_BATCH_BYTES) {
            left.add(key);
          } else if (item != null) {
            items.add(ValueJson.write(item));
          }
        } catch (DynamoException throttling) {
          if (++throttled == readers.size()) {
            throw throttling;
          }
          left.add(key);
        }
      }
      if (!left.isEmpty()) {
        unprocessed.set(reads.tableName(), reads.entryFor(left));
      }
    }
    return request.returnConsumedCapacity().report(reply, meter.consumed());
  }
}
