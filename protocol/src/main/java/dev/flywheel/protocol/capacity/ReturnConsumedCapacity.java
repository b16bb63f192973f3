package dev.flywheel.protocol.capacity;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;

/** How much a reply says of the capacity consumed. */
public enum ReturnConsumedCapacity {
  INDEXES,
  TOTAL,
  NONE;

  /** Adds one table's figure to a reply, if it was asked for. */
  public ObjectNode report(ObjectNode reply, ConsumedCapacity consumed) {
    return this == NONE ? reply : reply.set("ConsumedCapacity", consumed.toJson(this));
  }

  /** Adds a batch's or a transaction's figures to a reply, if they were asked for. */
  public ObjectNode report(ObjectNode reply, Collection<ConsumedCapacity> tables) {
    if (this != NONE) {
      ArrayNode list = reply.putArray("ConsumedCapacity");
      tables.forEach(consumed -> list.add(consumed.toJson(this)));
    }
    return reply;
  }
}
