package dev.flywheel.proxy.http;

import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.proxy.metrics.RequestMeters;
import io.vertx.core.internal.ContextInternal;

/** What the connections of one event loop share. */
record Loop(
    ContextInternal context,
    Gate gate,
    RequestMeters meters,
    MemoryBudget budget,
    ReplyHeaders headers,
    PlainRequest plainRequest,
    PlainReply plainReply) {

  Loop(
      ContextInternal context,
      Gate gate,
      RequestMeters meters,
      MemoryBudget budget,
      ReplyHeaders headers) {
    this(context, gate, meters, budget, headers, new PlainRequest(), new PlainReply(headers));
  }
}
