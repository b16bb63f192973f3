package dev.flywheel.protocol.paging;

import static java.util.Objects.requireNonNull;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.DocumentPath;
import dev.flywheel.protocol.expression.KeyCondition.Selection;
import dev.flywheel.protocol.expression.KeyTerm;
import dev.flywheel.protocol.expression.KeyTerm.Operator;
import dev.flywheel.protocol.request.PageRequest;
import dev.flywheel.protocol.request.QueryRequest;
import dev.flywheel.protocol.request.Select;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.Item;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a query or a scan reads: a table, or one of its indexes. It knows what may be asked of it.
 */
public record PageSource(KeySchema tableKey, TableSchema.@Nullable Index index) {
  /** The key by which its rows are found and sorted. */
  public KeySchema key() {
    return index == null ? tableKey : index.key();
  }

  public boolean isGlobalIndex() {
    return index != null && index.global();
  }

  /** Whether the attribute belongs to the table's key or the index's. */
  public boolean isKey(String attribute) {
    return tableKey.has(attribute) || key().has(attribute);
  }

  /** Whether its rows hold this attribute. */
  public boolean projects(String attribute) {
    return index == null
        || index.nonKeyAttributes() == null
        || index.nonKeyAttributes().contains(attribute)
        || isKey(attribute);
  }

  public boolean projectsAll() {
    return index == null || index.nonKeyAttributes() == null;
  }

  /** The attributes that place a row, as {@code LastEvaluatedKey} holds them. */
  public Item keyOf(Item item) {
    Map<String, AttributeValue> all = new LinkedHashMap<>(key().keyOf(item).attributes());
    all.putAll(tableKey.keyOf(item).attributes());
    return new Item(all);
  }

  /**
   * Checks a query's start key, key condition and filter.
   *
   * @return the rows that it selects
   * @throws DynamoException if it does not fit
   */
  public Selection check(QueryRequest query) {
    Item start = query.page().exclusiveStartKey();
    checkStart(start);
    Selection selection = query.keyCondition().select(key());
    if (start != null) {
      checkStart(query, selection, start);
    }
    for (DocumentPath path : query.page().filter().paths()) {
      if (key().has(path.attribute())) {
        throw DynamoException.validation(
            "Filter Expression can only contain non-primary key attributes: Primary key attribute: "
                + path.attribute());
      }
    }
    requireFilterable(query.page().filter());
    return selection;
  }

  /**
   * Whether no row could follow this key in a query of the table. DynamoDB then leaves out the
   * {@code LastEvaluatedKey}, and refuses the key as a start. An index may have more rows with it.
   */
  public boolean isLastPossible(QueryRequest query, Item key) {
    if (index != null || tableKey.sort().isEmpty()) {
      return index == null;
    }
    KeyTerm term = query.keyCondition().terms().get(tableKey.sort().get(0).name());
    if (term == null) {
      return false;
    }
    boolean forward = query.forward();
    AttributeValue value = key.get(term.attribute());
    return switch (term.operator()) {
      case LT, GT -> false;
      case EQ -> true;
      case LE -> forward && term.scalar(0).equals(value);
      case GE, BEGINS_WITH -> !forward && term.scalar(0).equals(value);
      case BETWEEN -> term.scalar(forward ? 1 : 0).equals(value);
    };
  }

  /** Checks an {@code ExclusiveStartKey}, if there is one. */
  public void checkStart(@Nullable Item start) {
    if (start == null) {
      return;
    }
    try {
      // A surplus attribute is left in, to fail the check.
      boolean surplus = !keyOf(start).equals(start);
      Keys.check(tableKey, surplus ? start : tableKey.keyOf(start));
      Keys.check(key(), key().keyOf(start));
    } catch (DynamoException e) {
      throw e.within("The provided starting key is invalid: ", "");
    }
  }

  /** The bytes by which an item that has this key sorts within its partition. */
  public byte[] sortKey(Item item) {
    List<Scalar> values = requireNonNull(key().values(item));
    return inPartition().values(values.subList(key().partition().size(), values.size())).bytes();
  }

  /** The {@link #sortKey sort keys} that a key condition selects. */
  public KeyRange sortRange(Selection selection) {
    return KeyRange.selecting(PageSource::inPartition, selection.sort());
  }

  /**
   * Whether the page needs items from the table, as only a local index can fetch.
   *
   * @throws DynamoException if it asks a global index for more than that holds
   */
  public boolean needsFetch(PageRequest page) {
    boolean fetch = page.projection() != null && needsFetch(page.projection().paths());
    if (page.select() != Select.ALL_ATTRIBUTES || projectsAll()) {
      return fetch;
    }
    if (index != null && index.global()) {
      throw DynamoException.invalidParameter(
          "Select type ALL_ATTRIBUTES is not supported for global secondary index %s because its projection type is not ALL"
              .formatted(index.name()));
    }
    return true;
  }

  /** The same for returning these paths. */
  public boolean needsFetch(List<DocumentPath> returned) {
    List<String> missing = unprojected(returned);
    if (index != null && index.global() && !missing.isEmpty()) {
      throw DynamoException.invalidParameter(
          "Global secondary index " + index.name() + " does not project " + missing);
    }
    return !missing.isEmpty();
  }

  /** A query's filter may read only what an index holds. To a scan's, the rest is missing. */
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

  /** DynamoDB's checks of a start key against the key condition, in its order. */
  private void checkStart(QueryRequest query, Selection selection, Item start) {
    Operator operator = selection.sort().isEmpty() ? null : selection.sort().get(0).operator();
    boolean last = isLastPossible(query, start);
    boolean onFarBound =
        last && operator != null && operator != Operator.EQ && operator != Operator.BEGINS_WITH;
    if (onFarBound || !sortRange(selection).contains(sortKey(start))) {
      throw DynamoException.validation(
          "The provided starting key does not match the range key predicate");
    }
    boolean elsewhere = !selection.partition().equals(key().partitionValues(start));
    if (elsewhere && operator != null) {
      throw DynamoException.validation(
          "The query can return at most one row and cannot be restarted");
    }
    if (last && operator != Operator.BEGINS_WITH) {
      throw DynamoException.validation("The provided exclusive start key is invalid");
    }
    if (last || elsewhere) {
      throw DynamoException.validation(
          "The provided starting key is outside query boundaries based on provided conditions");
    }
  }

  private List<String> unprojected(List<DocumentPath> paths) {
    return projectsAll()
        ? List.of()
        : paths.stream()
            .map(DocumentPath::attribute)
            .filter(name -> !projects(name))
            .distinct()
            .toList();
  }

  /** A range needs a first byte below 0xFF, which binary keys do not promise. */
  private static KeyBytes inPartition() {
    return new KeyBytes().int8(0);
  }
}
