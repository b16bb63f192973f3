package dev.flywheel.store.catalog;

import static java.util.Objects.requireNonNull;

import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.store.disk.RowKey;
import dev.flywheel.store.disk.Rows;
import dev.flywheel.store.partition.Allowance;
import dev.flywheel.store.partition.Consumption;
import dev.flywheel.store.partition.HashRange;
import dev.flywheel.store.partition.Heat;
import dev.flywheel.store.partition.Partition;
import dev.flywheel.store.partition.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table's definition, with the live state that versions share. Every change of
 * definition makes a new instance, under the locks of all the partitions of the last.
 */
public final class Table {
  /** What a table or an index has in memory. */
  private record Counters(Tally tally, Allowance allowance, Map<Integer, Allowance> ranges) {}

  private final TableDefinition definition;
  private final @Nullable StreamDefinition stream;
  private final List<Partition> partitions;
  private final Partition[] bySlot = new Partition[HashRange.SLOTS];
  private final Map<Integer, Counters> counters = new HashMap<>();
  private final Heat heat;
  private final AtomicLong earliestExpiry;
  private final Consumption consumption;
  private final Map<String, String> replicaProblems;

  Table(
      TableDefinition definition,
      @Nullable StreamDefinition stream,
      @Nullable Table last,
      Rows rows) {
    this.definition = definition;
    this.stream = stream;
    this.heat = last == null ? new Heat() : last.heat;
    this.earliestExpiry = last == null ? new AtomicLong() : last.earliestExpiry;
    this.consumption = last == null ? new Consumption() : last.consumption;
    this.replicaProblems = last == null ? new ConcurrentHashMap<>() : last.replicaProblems;
    List<Partition> live = new ArrayList<>();
    for (HashRange range : definition.partitions()) {
      Partition partition = last == null ? null : last.partitionAt(range.fromSlot());
      if (partition == null || !partition.range().equals(range)) {
        StreamDefinition.Shard shard = stream == null ? null : stream.shard(range.id());
        partition =
            new Partition(
                range, stream == null || shard == null ? 0 : stream.lastPosition(rows, shard));
      }
      live.add(partition);
      Arrays.fill(bySlot, range.fromSlot(), range.toSlot(), partition);
    }
    live.sort(Comparator.comparingInt(partition -> partition.range().id()));
    this.partitions = List.copyOf(live);
    keepCounters(definition.id(), last, rows);
    definition.indexes().forEach(index -> keepCounters(index.id(), last, rows));
  }

  public TableDefinition definition() {
    return definition;
  }

  public String name() {
    return definition.name();
  }

  public KeySchema key() {
    return definition.key();
  }

  /**
   * The enabled stream. Its trim positions may be out of date: the catalog has the current ones.
   */
  public @Nullable StreamDefinition stream() {
    return stream;
  }

  /** In locking order. */
  public List<Partition> partitions() {
    return partitions;
  }

  public Partition partitionAt(int slot) {
    return bySlot[slot];
  }

  public Heat heat() {
    return heat;
  }

  public Consumption consumption() {
    return consumption;
  }

  /** Why changes are not reaching a replica just now, by its region. */
  public Map<String, String> replicaProblems() {
    return replicaProblems;
  }

  /** Whether a write must be noted anywhere besides its stream. */
  public boolean logsChanges() {
    return definition.history() != null
        || definition.replication() != null
        || definition.kinesisLog() != 0;
  }

  /** The earliest second at which an item may expire that no sweep has read yet. */
  public AtomicLong earliestExpiry() {
    return earliestExpiry;
  }

  /** An index's, or with null the table's own. */
  public Tally tally(@Nullable IndexDefinition index) {
    return countersOf(index).tally();
  }

  /** A global index's, or with null the table's own. */
  public Allowance allowance(@Nullable IndexDefinition index) {
    return countersOf(index).allowance();
  }

  /**
   * The allowance of the partition that holds a slot. A global index never splits: it counts as
   * evenly divided, as finely as its throughput or its table is.
   */
  public Allowance rangeAllowance(@Nullable IndexDefinition index, int slot) {
    if (index == null) {
      return partitionAt(slot).allowance();
    }
    int count = Math.max(index.throughput().partitions(), partitions.size());
    return countersOf(index)
        .ranges()
        .computeIfAbsent(slot * count / HashRange.SLOTS, range -> new Allowance());
  }

  /** The row key of an item whose key has been checked. */
  public byte[] rowKey(Item item) {
    return RowKey.inPartition(definition.id(), requireNonNull(key().partitionValues(item)))
        .values(sortValues(key(), item))
        .bytes();
  }

  /** The row key of the entry of an item whose keys, the table's and the index's, are checked. */
  public byte[] rowKey(IndexDefinition index, Item item) {
    return RowKey.inPartition(index.id(), requireNonNull(index.key().partitionValues(item)))
        .values(sortValues(index.key(), item))
        .values(requireNonNull(key().values(item)))
        .bytes();
  }

  private static List<Scalar> sortValues(KeySchema key, Item item) {
    List<Scalar> values = requireNonNull(key.values(item));
    return values.subList(key.partition().size(), values.size());
  }

  private Counters countersOf(@Nullable IndexDefinition index) {
    return requireNonNull(counters.get(index == null ? definition.id() : index.id()));
  }

  private void keepCounters(int owner, @Nullable Table last, Rows rows) {
    Counters kept = last == null ? null : last.counters.get(owner);
    counters.put(
        owner,
        kept != null
            ? kept
            : new Counters(new Tally(owner, rows), new Allowance(), new ConcurrentHashMap<>()));
  }
}
