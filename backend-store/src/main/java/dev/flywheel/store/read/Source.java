package dev.flywheel.store.read;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.DocumentPath;
import dev.flywheel.protocol.expression.KeyCondition;
import dev.flywheel.protocol.expression.KeyTerm;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.IndexDefinition;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.disk.KeyRange;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.RowKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a query or a scan reads: a table, or one of its indexes.
 *
 * @param tableName as the client spelled it
 */
public record Source(String tableName, Table table, @Nullable IndexDefinition index) {
  /** Throws {@link DynamoException} if it does not exist, or cannot be read like this. */
  public static Source of(
      Catalog catalog,
      Meter meter,
      String tableName,
      @Nullable String indexName,
      boolean consistent) {
    Table table = meter.table(catalog, tableName);
    if (indexName == null) {
      return new Source(tableName, table, null);
    }
    IndexDefinition index =
        table.definition().indexes().stream()
            .filter(candidate -> candidate.name().equals(indexName))
            .findFirst()
            .orElseThrow(
                () ->
                    DynamoException.validation(
                        "The table does not have the specified index: " + indexName));
    if (consistent && index.global()) {
      throw DynamoException.validation(
          "Consistent reads are not supported on global secondary indexes");
    }
    if (index.backfilling()) {
      throw DynamoException.validation(
          "Cannot read from backfilling global secondary index: " + indexName);
    }
    return new Source(tableName, table, index);
  }

  public KeySchema key() {
    return index == null ? table.key() : index.key();
  }

  /**
   * Whether returning these paths means fetching items from the table, as only a local index can.
   *
   * @throws DynamoException if a global index lacks any of them
   */
  public boolean needsFetch(List<DocumentPath> returned) {
    List<String> missing = unprojected(returned);
    if (index != null && index.global() && !missing.isEmpty()) {
      throw DynamoException.invalidParameter(
          "Global secondary index " + index.name() + " does not project " + missing);
    }
    return !missing.isEmpty();
  }

  /** Refuses a query's filter that reads an attribute which the index lacks. Scans allow it. */
  public void requireFilterable(Condition filter) {
    List<String> missing = unprojected(filter.paths());
    if (index != null && !missing.isEmpty()) {
      throw DynamoException.invalidParameter(
          "Secondary index "
              + index.name()
              + " does not project one or more filter attributes: "
              + missing);
    }
  }

  private List<String> unprojected(List<DocumentPath> paths) {
    return paths.stream()
        .map(DocumentPath::attribute)
        .filter(name -> index != null && !index.projects(table.key(), name))
        .distinct()
        .toList();
  }

  /** The rows of one of so many equal ranges of hashes. */
  public KeyRange segment(int segment, int total) {
    return new KeyRange(
        segmentStart(segment, total),
        segment + 1 == total ? rows().range().to() : segmentStart(segment + 1, total));
  }

  /** The rows that a key condition selects. */
  public KeyRange range(KeyCondition.Selection selection) {
    List<KeyTerm> sort = selection.sort();
    if (sort.isEmpty()) {
      return rows().partition(selection.partition()).range();
    }
    List<Scalar> equal = sort.stream().limit(sort.size() - 1).map(term -> term.scalar(0)).toList();
    Supplier<RowKey> prefix = () -> rows().partition(selection.partition()).values(equal);
    KeyTerm term = sort.get(sort.size() - 1);
    KeyRange all = prefix.get().range();
    KeyRange at = prefix.get().value(term.scalar(0)).range();
    return switch (term.operator()) {
      case EQ -> at;
      case LT -> new KeyRange(all.from(), at.from());
      case LE -> new KeyRange(all.from(), at.to());
      case GT -> new KeyRange(at.to(), all.to());
      case GE -> new KeyRange(at.from(), all.to());
      case BETWEEN -> new KeyRange(at.from(), prefix.get().value(term.scalar(1)).range().to());
      case BEGINS_WITH -> prefix.get().start(term.scalar(0)).range();
    };
  }

  /** The attributes that place a row: the table's key, and the index's. */
  Item keyOf(Item item) {
    Map<String, AttributeValue> all = new LinkedHashMap<>(key().keyOf(item).attributes());
    all.putAll(table.key().keyOf(item).attributes());
    return new Item(all);
  }

  /** The row key for an {@code ExclusiveStartKey}, which it checks. */
  byte[] startRow(Item start) {
    try {
      // A surplus attribute is left in, to fail the check.
      boolean surplus = !keyOf(start).equals(start);
      Keys.check(table.key(), surplus ? start : table.key().keyOf(start));
      Keys.check(key(), key().keyOf(start));
    } catch (DynamoException e) {
      throw e.within("The provided starting key is invalid: ", "");
    }
    return index == null ? table.rowKey(start) : table.rowKey(index, start);
  }

  private byte[] segmentStart(int segment, int total) {
    return rows().int32((int) (((long) segment << 32) / total)).bytes();
  }

  private RowKey rows() {
    return Keyspace.ITEMS.of(index == null ? table.definition().id() : index.id());
  }
}
