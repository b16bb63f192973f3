package dev.flywheel.protocol.expression;

import dev.flywheel.protocol.table.KeyAttribute;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A key condition's demand on one attribute. BETWEEN has two values, the others one. */
public record KeyTerm(String attribute, Operator operator, List<AttributeValue> values) {
  /** The operators that an ordered index can serve. */
  public enum Operator {
    EQ,
    LT,
    LE,
    GT,
    GE,
    BETWEEN,
    BEGINS_WITH
  }

  /** The condition as a term, or null if it is not one attribute compared with given values. */
  public static @Nullable KeyTerm of(Condition condition) {
    Operator operator;
    List<Operand> operands = condition.operands();
    if (condition instanceof Condition.Compare compare && compare.comparison() != Comparison.NE) {
      boolean swap = compare.left() instanceof Operand.Literal;
      operands = swap ? List.of(compare.right(), compare.left()) : operands;
      operator =
          Operator.valueOf((swap ? compare.comparison().mirrored() : compare.comparison()).name());
    } else if (condition instanceof Condition.Between) {
      operator = Operator.BETWEEN;
    } else if (condition instanceof Condition.Call call
        && call.function() == ConditionFunction.BEGINS_WITH) {
      operator = Operator.BEGINS_WITH;
    } else {
      return null;
    }
    List<AttributeValue> values = new ArrayList<>();
    for (Operand operand : operands.subList(1, operands.size())) {
      if (!(operand instanceof Operand.Literal literal)) {
        return null;
      }
      values.add(literal.value());
    }
    return operands.get(0) instanceof DocumentPath path && !path.isNested()
        ? new KeyTerm(path.attribute(), operator, List.copyOf(values))
        : null;
  }

  public boolean fits(KeyAttribute key) {
    return attribute.equals(key.name()) && values.stream().allMatch(v -> v.type() == key.type());
  }

  /** One of the values of a term that {@link #fits} a key attribute. */
  public Scalar scalar(int position) {
    return (Scalar) values.get(position);
  }
}
