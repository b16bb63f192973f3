package dev.flywheel.cache;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.budget.HeapBudget;
import dev.flywheel.cache.budget.Resident;
import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.value.ValueJson;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The reads that would fetch again what is hot. They hold keys, and nothing else of any item. */
final class HotReads {
  private HotReads() {}

  /** At most so many, the hottest first. What has never been hit is left out. */
  static List<Request> of(HeapBudget heap, int most, long now) {
    List<Request> reads = new ArrayList<>();
    Set<ByteBuffer> queries = new HashSet<>();
    for (Resident resident :
        heap.hottest(most, held -> held.wasHit() && held.obsolete(now) == null)) {
      if (resident instanceof Entry entry && entry.kind() == CacheKind.ITEM) {
        ObjectNode get = Json.object().put("TableName", entry.key().table().name());
        get.set("Key", ValueJson.write(entry.key().primaryKey()));
        reads.add(Request.of(Operation.GET_ITEM, Json.bytes(get)));
      } else {
        byte[] query = resident.query();
        if (query != null && queries.add(ByteBuffer.wrap(query))) {
          reads.add(Request.of(Operation.QUERY, query));
        }
      }
    }
    return reads;
  }
}
