package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import java.util.List;

/** TransactGetItems, with its reads in request order. */
public record TransactGetItemsRequest(
    List<GetItemRequest> gets, ReturnConsumedCapacity returnConsumedCapacity) {

  public static TransactGetItemsRequest parse(JsonNode json) {
    Parameters request = new Parameters(json);
    request.require("TransactItems");
    List<Parameters> reads =
        request.structures("TransactItems", 1, TransactWriteItemsRequest.MAX_ITEMS);
    reads.forEach(read -> read.require("Get"));
    ReturnConsumedCapacity capacity = Reporting.capacity(request);
    request.check();
    return new TransactGetItemsRequest(
        reads.stream().map(read -> GetItemRequest.read(read.structure("Get"))).toList(), capacity);
  }
}
