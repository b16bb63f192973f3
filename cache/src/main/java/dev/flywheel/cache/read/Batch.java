package dev.flywheel.cache.read;

import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.request.BatchGetItemRequest.TableReads;
import java.util.List;

/**
 * A BatchGetItem of which the cache can serve at least one table.
 *
 * @param passed the tables that go to the backend as the client wrote them
 */
record Batch(
    Request request, List<Part> cached, List<TableReads> passed, ReturnConsumedCapacity capacity) {

  /** One table's reads, with a look-up for each key. */
  record Part(TableReads reads, List<Lookup.OfItem> lookups) {}

  String tableLabel() {
    return cached.size() + passed.size() == 1 ? cached.get(0).reads().tableName() : Reply.NO_TABLE;
  }
}
