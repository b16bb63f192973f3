package dev.flywheel.protocol.partiql;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Comparison;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.KeyTerm;
import dev.flywheel.protocol.table.KeyAttribute;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.Item;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds what a WHERE clause proves about keys. */
public final class Where {
  private Where() {}

  /** The key terms that every matching item satisfies. */
  public static List<KeyTerm> terms(Condition where) {
    return where.conjuncts().stream().map(KeyTerm::of).filter(Objects::nonNull).toList();
  }

  /** The primary key, unchecked, if the clause sets each of its attributes equal to one value. */
  public static @Nullable Item key(Condition where, KeySchema schema) {
    List<KeyTerm> terms = terms(where);
    Map<String, AttributeValue> key = new LinkedHashMap<>();
    for (KeyAttribute attribute : schema.attributes()) {
      List<AttributeValue> values =
          terms.stream()
              .filter(
                  t ->
                      t.operator() == KeyTerm.Operator.EQ && t.attribute().equals(attribute.name()))
              .map(term -> term.values().get(0))
              .distinct()
              .toList();
      if (values.size() != 1) {
        return null;
      }
      key.put(attribute.name(), values.get(0));
    }
    return new Item(key);
  }

  static Item requireKey(Condition where, KeySchema schema) {
    Item key = key(where, schema);
    if (key == null) {
      throw DynamoException.validation(
          "Where clause does not contain a mandatory equality on all key attributes");
    }
    return key;
  }

  /** Values of which every matching item has one in the attribute, or null if it may have any. */
  public static @Nullable List<AttributeValue> candidates(Condition where, String attribute) {
    if (where instanceof Condition.And and) {
      for (Condition part : and.parts()) {
        List<AttributeValue> values = candidates(part, attribute);
        if (values != null) {
          return values;
        }
      }
      return null;
    }
    if (where instanceof Condition.Or or) {
      return union(or.parts(), attribute);
    }
    if (where instanceof Condition.In in) {
      return union(
          in.candidates().stream()
              .<Condition>map(value -> new Condition.Compare(in.subject(), Comparison.EQ, value))
              .toList(),
          attribute);
    }
    KeyTerm term = KeyTerm.of(where);
    return term != null
            && term.operator() == KeyTerm.Operator.EQ
            && term.attribute().equals(attribute)
        ? term.values()
        : null;
  }

  private static @Nullable List<AttributeValue> union(List<Condition> parts, String attribute) {
    List<AttributeValue> all = new ArrayList<>();
    for (Condition part : parts) {
      List<AttributeValue> values = candidates(part, attribute);
      if (values == null) {
        return null;
      }
      all.addAll(values);
    }
    return all;
  }
}
