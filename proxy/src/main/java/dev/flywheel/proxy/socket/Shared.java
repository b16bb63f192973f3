package dev.flywheel.proxy.socket;

import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.proxy.metrics.RequestMeters;
import java.util.function.Consumer;

/** What the connections of one event loop share. */
public record Shared(
    Loop loop,
    Flusher flusher,
    RequestMeters meters,
    MemoryBudget budget,
    WritePermits permits,
    Consumer<Connection> onClosed) {}
