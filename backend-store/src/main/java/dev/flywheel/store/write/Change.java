package dev.flywheel.store.write;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Reporting;
import dev.flywheel.protocol.request.ReturnValues;
import dev.flywheel.protocol.request.UpdateItemRequest;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.index.IndexChange;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a write does to its item.
 *
 * @param collectionSize of the item's collection afterwards, in a table with a local index
 */
public record Change(
    Target target,
    @Nullable Item before,
    @Nullable Item after,
    List<IndexChange> indexChanges,
    long collectionSize) {

  private static final long GB = 1L << 30;

  /** The image that the write's {@code ReturnValues} asks for, or null if there is nothing. */
  public @Nullable Item returned() {
    ReturnValues asked = target.write().returnValues();
    Item image =
        switch (asked) {
          case NONE -> null;
          case ALL_OLD, UPDATED_OLD -> before;
          case ALL_NEW, UPDATED_NEW -> after;
        };
    if (image != null
        && target.write() instanceof UpdateItemRequest update
        && (asked == ReturnValues.UPDATED_OLD || asked == ReturnValues.UPDATED_NEW)) {
      image = update.update().targets().apply(image);
    }
    return image == null || image.attributes().isEmpty() ? null : image;
  }

  /** The {@code ItemCollectionMetrics}, which only a table with a local index has. */
  public @Nullable ObjectNode metrics() {
    if (!target.table().definition().hasLocalIndex()) {
      return null;
    }
    KeySchema partitionKey = new KeySchema(target.table().key().partition(), List.of());
    ObjectNode json = Json.object();
    json.set("ItemCollectionKey", ValueJson.write(partitionKey.keyOf(target.key())));
    long whole = collectionSize / GB;
    json.putArray("SizeEstimateRangeGB").add((double) whole).add(whole + 1.0);
    return json;
  }

  /** Adds to a batch's or a transaction's reply the capacity and metrics that were asked for. */
  public static ObjectNode report(
      ObjectNode reply, Reporting reporting, List<Change> changes, Meter meter) {
    Set<ObjectNode> told = new HashSet<>();
    for (Change change : reporting.itemCollectionMetrics() ? changes : List.<Change>of()) {
      ObjectNode metrics = change.metrics();
      String table = change.target.write().tableName();
      if (metrics != null && told.add(Json.object().set(table, metrics))) {
        reply.withObjectProperty("ItemCollectionMetrics").withArrayProperty(table).add(metrics);
      }
    }
    return reporting.capacity().report(reply, meter.consumed());
  }

  static int sizeOf(@Nullable Item item) {
    return item == null ? 0 : item.size();
  }
}
