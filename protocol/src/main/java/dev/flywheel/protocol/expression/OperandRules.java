package dev.flywheel.protocol.expression;

import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.AttributeValue.S;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The operands that DynamoDB refuses before it reads an item, in expressions and in PartiQL. */
public final class OperandRules {
  private final Consumer<String> refuse;

  /** Takes what to do with the message of each rule that is broken. */
  public OperandRules(Consumer<String> refuse) {
    this.refuse = refuse;
  }

  public static String wrongCount(String function, int count) {
    return "Incorrect number of operands for operator or function; operator or function: %s, number of operands: %d"
        .formatted(function, count);
  }

  /** Checks the operands of a comparison, a BETWEEN or a call, and returns it. */
  public Condition checked(Condition condition) {
    if (condition instanceof Condition.Compare compare) {
      if (compare.comparison() != Comparison.EQ && compare.comparison() != Comparison.NE) {
        requireTypes(compare.comparison().symbol(), compare, AttributeType::isScalar);
      }
    } else if (condition instanceof Condition.Between) {
      requireTypes("BETWEEN", condition, AttributeType::isScalar);
    } else if (condition instanceof Condition.Call call) {
      String name = call.function().wireName();
      switch (call.function()) {
        case ATTRIBUTE_EXISTS, ATTRIBUTE_NOT_EXISTS -> requirePath(name, call.operands().get(0));
        case ATTRIBUTE_TYPE -> requireTypeName(name, call.operands().get(1));
        case BEGINS_WITH ->
            requireTypes(name, call, type -> type == AttributeType.S || type == AttributeType.B);
        case CONTAINS -> {}
      }
    }
    return condition;
  }

  /** The operand, or a stand-in if it is refused. */
  DocumentPath requirePath(String function, Operand operand) {
    if (operand instanceof DocumentPath path) {
      return path;
    }
    refuse.accept(
        "Operator or function requires a document path; operator or function: " + function);
    return DocumentPath.of(function);
  }

  /** Refuses an operand whose type is known without an item, and is not allowed. */
  void requireType(String function, Operand operand, Predicate<AttributeType> allowed) {
    AttributeType type = null;
    if (operand instanceof Operand.Literal literal) {
      type = literal.value().type();
    } else if (operand instanceof Operand.Size) {
      type = AttributeType.N;
    }
    if (type != null && !allowed.test(type)) {
      refuseType(function, type.name());
    }
  }

  private void requireTypes(String function, Condition of, Predicate<AttributeType> allowed) {
    of.operands().forEach(operand -> requireType(function, operand, allowed));
  }

  private void requireTypeName(String function, Operand operand) {
    requireType(function, operand, type -> type == AttributeType.S);
    if (operand instanceof DocumentPath) {
      // The name must be given as a value. DynamoDB reports a path as having every type.
      refuseType(function, "{NS,SS,L,BS,N,M,B,BOOL,NULL,S}");
    } else if (operand instanceof Operand.Literal literal
        && literal.value() instanceof S name
        && Stream.of(AttributeType.values()).noneMatch(type -> type.name().equals(name.value()))) {
      refuse.accept(
          "Invalid attribute type name found; type: %s, valid types: {B,NULL,SS,BOOL,L,BS,N,NS,S,M}"
              .formatted(name.value()));
    }
  }

  private void refuseType(String function, String type) {
    refuse.accept(
        "Incorrect operand type for operator or function; operator or function: %s, operand type: %s"
            .formatted(function, type));
  }
}
