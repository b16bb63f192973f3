package dev.flywheel.store.partiql;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.KeyCondition;
import dev.flywheel.protocol.expression.KeyTerm;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.partiql.Statement;
import dev.flywheel.protocol.partiql.Where;
import dev.flywheel.protocol.table.KeyAttribute;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.store.disk.RowKey;
import dev.flywheel.store.read.Source;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The ranges that a SELECT reads: one for each partition key that its WHERE clause allows, or else
 * everything. They may hold more than matches, as the whole clause is also the filter.
 */
record SelectPlan(List<KeyRange> ranges, boolean forward) {
  private static final int MAX_PARTITION_KEYS = 50;

  static SelectPlan of(Statement.SelectFrom select, Source source) {
    KeySchema key = source.key();
    List<List<Scalar>> partitions = partitionKeys(select.where(), key);
    if (partitions == null) {
      if (!select.orderBy().isEmpty()) {
        throw DynamoException.validation(
            "Must have at least one non-optional hash key condition in WHERE clause when using ORDER BY clause.");
      }
      return new SelectPlan(List.of(source.segment(0, 1)), true);
    }
    source.rules().requireFilterable(select.where());
    boolean forward = true;
    boolean partitionsOrdered = partitions.size() <= 1;
    for (Statement.Ordering ordering : select.orderBy()) {
      int position =
          key.attributes().stream().map(KeyAttribute::name).toList().indexOf(ordering.attribute());
      if (position < 0) {
        throw DynamoException.validation(
            "Variable reference %s in ORDER BY clause must be part of the primary key"
                .formatted(ordering.attribute()));
      }
      if (position < key.partition().size()) {
        Comparator<List<Scalar>> order =
            Comparator.comparing(values -> values.get(position), Scalar::compare);
        partitions.sort(ordering.ascending() ? order : order.reversed());
        partitionsOrdered = true;
      } else if (!partitionsOrdered) {
        throw DynamoException.validation(
            "Must have hash key in ORDER BY clause when more than one hash key condition specified in WHERE clause.");
      } else if (position == key.partition().size()) {
        forward = ordering.ascending();
      } else {
        requireSortOrder(
            select, key.attributes().subList(key.partition().size(), position), ordering);
        forward = ordering.ascending();
      }
    }
    List<KeyTerm> sort = sortTerms(Where.terms(select.where()), key);
    return new SelectPlan(
        partitions.stream()
            .map(values -> source.range(new KeyCondition.Selection(values, sort)))
            .toList(),
        forward);
  }

  /** What is left after the row that a {@code NextToken} names. */
  SelectPlan after(byte[] row) {
    for (int i = 0; i < ranges.size(); i++) {
      if (ranges.get(i).contains(row) && row.length > RowKey.BODY + Integer.BYTES) {
        List<KeyRange> rest = new ArrayList<>(ranges.subList(i, ranges.size()));
        rest.set(0, rest.get(0).after(row, forward));
        return new SelectPlan(rest, forward);
      }
    }
    throw DynamoException.validation("NextToken does not match request");
  }

  /** Rows are in a later sort attribute's order only if earlier ones are fixed or ordered alike. */
  private static void requireSortOrder(
      Statement.SelectFrom select, List<KeyAttribute> earlier, Statement.Ordering ordering) {
    List<Statement.Ordering> before =
        select.orderBy().subList(0, select.orderBy().indexOf(ordering));
    for (KeyAttribute attribute : earlier) {
      if (Where.key(select.where(), new KeySchema(List.of(attribute), List.of())) == null
          && !before.contains(new Statement.Ordering(attribute.name(), ordering.ascending()))) {
        throw DynamoException.validation(
            "ORDER BY must follow the order of the sort key's attributes");
      }
    }
  }

  private static @Nullable List<List<Scalar>> partitionKeys(Condition where, KeySchema key) {
    List<List<Scalar>> keys = new ArrayList<>(List.of(List.of()));
    for (KeyAttribute attribute : key.partition()) {
      List<AttributeValue> candidates = Where.candidates(where, attribute.name());
      if (candidates == null) {
        return null;
      }
      List<List<Scalar>> longer = new ArrayList<>();
      for (AttributeValue value : new LinkedHashSet<>(candidates)) {
        if (!(value instanceof Scalar scalar) || value.type() != attribute.type()) {
          throw DynamoException.validation(
              "Key attribute's data type should match its data type in table's schema: Key "
                  + attribute.name());
        }
        Keys.checkSize(attribute, value, value.size(), KeySchema.MAX_PARTITION_KEY_SIZE);
        keys.forEach(
            start -> longer.add(Stream.concat(start.stream(), Stream.of(scalar)).toList()));
        if (longer.size() > MAX_PARTITION_KEYS) {
          throw DynamoException.validation(
              "Too many decomposed read operations for a given query.");
        }
      }
      keys = longer;
    }
    return keys;
  }

  private static List<KeyTerm> sortTerms(List<KeyTerm> terms, KeySchema key) {
    List<KeyTerm> sort = new ArrayList<>();
    for (KeyAttribute attribute : key.sort()) {
      Optional<KeyTerm> best =
          terms.stream()
              .filter(term -> term.fits(attribute))
              .filter(
                  term ->
                      term.operator() != KeyTerm.Operator.BEGINS_WITH
                          || attribute.type() != AttributeType.N)
              .min(Comparator.comparing(KeyTerm::operator));
      best.ifPresent(sort::add);
      if (best.isEmpty() || best.get().operator() != KeyTerm.Operator.EQ) {
        break;
      }
    }
    return sort;
  }
}
