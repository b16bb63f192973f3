package dev.flywheel.cache.stats;

import dev.flywheel.protocol.value.Item;

/** An item, and an estimate of how often it has been read lately. */
public record HotKey(String table, Item key, double readsPerSecond) {}
