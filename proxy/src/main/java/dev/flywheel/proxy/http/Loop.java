package dev.flywheel.proxy.http;

import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.proxy.metrics.RequestMeters;
import io.vertx.core.Context;

/** What the connections of one event loop share. */
record Loop(
    Context context, Gate gate, RequestMeters meters, MemoryBudget budget, ReplyWriter writer) {}
