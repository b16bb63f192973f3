package dev.flywheel.store.write;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.BatchGetItemRequest;
import dev.flywheel.protocol.request.BatchWriteItemRequest;
import dev.flywheel.protocol.request.ItemWrite;
import dev.flywheel.protocol.request.PutItemRequest;
import dev.flywheel.protocol.request.Reporting;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.capacity.Throttling;
import java.util.List;

/** PutItem, UpdateItem, DeleteItem and BatchWriteItem. */
public final class WriteOperations {
  private final ItemWriter writer;

  public WriteOperations(ItemWriter writer) {
    this.writer = writer;
  }

  public ObjectNode single(ItemWrite write, Meter meter) {
    Change change = writer.writeOne(meter, write.tableName(), key -> write);
    ObjectNode reply = Json.object();
    Item returned = change.returned();
    if (returned != null) {
      reply.set("Attributes", ValueJson.write(returned));
    }
    Reporting reporting = write.options().reporting();
    ObjectNode metrics = reporting.itemCollectionMetrics() ? change.metrics() : null;
    if (metrics != null) {
      reply.set("ItemCollectionMetrics", metrics);
    }
    return reporting.capacity().report(reply, meter.consumed(write.tableName()));
  }

  /** Leaves throttled writes unprocessed, and fails only if all are. */
  public ObjectNode batch(BatchWriteItemRequest request, Meter meter) {
    return writer.write(
        catalog -> {
          List<Target> targets =
              request.writes().stream()
                  .map(w -> Target.of(meter.table(catalog, w.tableName()), w))
                  .toList();
          if (Target.anyShareAnItem(targets)) {
            throw BatchGetItemRequest.duplicateKeys();
          }
          return targets;
        },
        (targets, commit) -> {
          ObjectNode reply = Json.object();
          ObjectNode unprocessed = reply.putObject("UnprocessedItems");
          int refused = 0;
          for (Target target : targets) {
            try {
              commit.add(target, meter, 1);
            } catch (DynamoException e) {
              if (!Throttling.is(e) || ++refused == targets.size()) {
                throw e;
              }
              unprocessed.withArrayProperty(target.write().tableName()).add(entryOf(target));
            }
          }
          commit.write(false);
          return Change.report(reply, request.reporting(), commit.changes(), meter);
        });
  }

  private static ObjectNode entryOf(Target target) {
    ObjectNode entry = Json.object();
    if (target.write() instanceof PutItemRequest put) {
      entry.putObject("PutRequest").set("Item", ValueJson.write(put.item()));
    } else {
      entry.putObject("DeleteRequest").set("Key", ValueJson.write(target.key()));
    }
    return entry;
  }
}
