package dev.flywheel.store;

import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.partition.Access;
import dev.flywheel.store.partition.HashRange;

/**
 * A partition's size and heat.
 *
 * @param firstHash the first of its unsigned 32-bit hashes
 * @param lastHash the last of them, inclusive
 */
public record PartitionStatus(
    String table,
    int id,
    long firstHash,
    long lastHash,
    long sizeBytes,
    long itemCount,
    double readUnitsPerSecond,
    double writeUnitsPerSecond) {

  static PartitionStatus of(Table table, HashRange range) {
    return new PartitionStatus(
        table.name(),
        range.id(),
        range.firstHash(),
        range.lastHash(),
        (long) range.sum(table.tally(null)::size),
        (long) range.sum(table.tally(null)::count),
        range.sum(slot -> table.heat().rate(Access.READ, slot)),
        range.sum(slot -> table.heat().rate(Access.WRITE, slot)));
  }
}
