package dev.flywheel.tools.client;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;

/** One request of a workload. */
public record Call(Operation operation, ObjectNode body) {
  public boolean isRead() {
    return operation.effect() == Operation.Effect.READS_ITEMS;
  }

  public boolean readsIndex() {
    return body.has("IndexName");
  }

  /** The name under which its hit rate is reported. */
  public String label() {
    return readsIndex() ? "index Query" : operation.wireName();
  }
}
