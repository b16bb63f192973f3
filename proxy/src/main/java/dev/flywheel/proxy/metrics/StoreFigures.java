package dev.flywheel.proxy.metrics;

import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * What the bundled store tells of itself, and the metrics made of that.
 *
 * @param partitions by table and hash
 * @param splits how many there have been since the start
 */
public record StoreFigures(Supplier<List<Partition>> partitions, LongSupplier splits)
    implements Exposition.Source {

  /**
   * A range of a table's 32-bit hashes.
   *
   * @param heat the greater of its reads and its writes, as a share of a partition's limit
   */
  public record Partition(
      String table,
      int id,
      long firstHash,
      long lastHash,
      long sizeBytes,
      long items,
      double readUnitsPerSecond,
      double writeUnitsPerSecond,
      double heat) {}

  Set<String> tables() {
    return partitions.get().stream().map(Partition::table).collect(Collectors.toSet());
  }

  @Override
  public void export(Exposition out) {
    List<Partition> all = partitions.get();
    var counts = out.gauge("store_partitions", "A table's partitions.");
    all.stream()
        .collect(Collectors.groupingBy(Partition::table, Collectors.counting()))
        .forEach((table, count) -> counts.add(count.doubleValue(), "table", table));
    out.counter("store_splits", "Partitions split.").add((double) splits.getAsLong());
    each(all, out.gauge("store_partition_size_bytes", "Its items' size."), Partition::sizeBytes);
    each(all, out.gauge("store_partition_items", "Its items."), Partition::items);
    each(
        all,
        out.gauge("store_partition_read_units_per_second", "Its recent reads."),
        Partition::readUnitsPerSecond);
    each(
        all,
        out.gauge("store_partition_write_units_per_second", "Its recent writes."),
        Partition::writeUnitsPerSecond);
    each(
        all,
        out.gauge("store_partition_heat_ratio", "Its load, as a share of a partition's limit."),
        Partition::heat);
  }

  private static void each(
      List<Partition> all, Exposition.Numbers out, ToDoubleFunction<Partition> value) {
    for (Partition one : all) {
      out.add(value.applyAsDouble(one), "table", one.table(), "partition", "" + one.id());
    }
  }
}
