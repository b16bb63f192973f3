package dev.flywheel.proxy.http;

import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.proxy.metrics.RequestMeters;

/** What the connections of one event loop share. */
record Shared(
    Loop loop,
    Gate gate,
    RequestMeters meters,
    MemoryBudget budget,
    WritePermits permits,
    PlainRequest plainRequest,
    ReplyEncoder encoder) {}
