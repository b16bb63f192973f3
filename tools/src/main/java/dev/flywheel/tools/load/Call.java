package dev.flywheel.tools.load;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;

/** One request of a workload. */
public record Call(Operation operation, ObjectNode body) {
  boolean isRead() {
    return operation.effect() == Operation.Effect.READS_ITEMS;
  }

  /** The name under which its hit rate is reported. */
  String label() {
    return body.has("IndexName") ? "index Query" : operation.wireName();
  }
}
