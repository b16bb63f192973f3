package dev.flywheel.store.catalog;

import dev.flywheel.protocol.paging.PageSource;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.Item;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A secondary index, as it is stored.
 *
 * @param throughput a local index uses its table's instead
 * @param backfilling whether items older than the index may still lack their entries
 */
public record IndexDefinition(
    int id,
    String name,
    boolean global,
    KeySchema key,
    ProjectionType projection,
    List<String> nonKeyAttributes,
    Throughput throughput,
    boolean backfilling) {

  /** Which attributes an entry holds besides the keys. */
  public enum ProjectionType {
    ALL,
    INCLUDE,
    KEYS_ONLY
  }

  public IndexDefinition with(Throughput newThroughput, boolean nowBackfilling) {
    return new IndexDefinition(
        id, name, global, key, projection, nonKeyAttributes, newThroughput, nowBackfilling);
  }

  /** The index as queries and scans read it. */
  public PageSource asSource(KeySchema tableKey) {
    Set<String> others = projection == ProjectionType.ALL ? null : Set.copyOf(nonKeyAttributes);
    return new PageSource(tableKey, new TableSchema.Index(name, key, global, !backfilling, others));
  }

  /** The attributes of an item that its entry holds. */
  public Item project(KeySchema tableKey, Item item) {
    if (projection == ProjectionType.ALL) {
      return item;
    }
    Map<String, AttributeValue> held = new LinkedHashMap<>(item.attributes());
    held.keySet().removeIf(Predicate.not(asSource(tableKey)::projects));
    return new Item(held);
  }
}
