package dev.flywheel.protocol.table;

import dev.flywheel.protocol.value.AttributeType;

/** One attribute of a table's or an index's key. Its type is S, N or B. */
public record KeyAttribute(String name, AttributeType type) {}
