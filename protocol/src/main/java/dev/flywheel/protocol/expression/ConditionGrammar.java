package dev.flywheel.protocol.expression;

import dev.flywheel.protocol.expression.ExpressionParser.Fault;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import java.util.List;
import java.util.function.Supplier;

/** The grammar of conditions, filters and key conditions. */
final class ConditionGrammar {

  private final ExpressionParser parser;
  private final Tokens tokens;

  ConditionGrammar(ExpressionParser parser) {
    this.parser = parser;
    this.tokens = parser.tokens;
  }

  Condition condition() {
    return Condition.anyOf(joined("OR", () -> Condition.allOf(joined("AND", this::negation))));
  }

  private List<Condition> joined(String operator, Supplier<Condition> part) {
    List<Condition> parts = tokens.separated(operator, part);
    parser.countOperators(parts.size() - 1);
    return parts;
  }

  private Condition negation() {
    if (tokens.accept("NOT")) {
      parser.countOperators(1);
      return new Condition.Not(negation());
    }
    if (tokens.peek().equals("(") && !isOperand(0)) {
      return parser.parenthesized(this::condition);
    }
    return parser.atCall() && !isOperand(1) ? call() : comparison();
  }

  /** Whether an operator follows the parentheses that open this far ahead. */
  private boolean isOperand(int ahead) {
    int closing = tokens.closing(ahead);
    String after = closing < 0 ? "" : tokens.peek(closing + 1);
    return Comparison.ofSymbol(after) != null
        || after.equalsIgnoreCase("BETWEEN")
        || after.equalsIgnoreCase("IN");
  }

  private Condition comparison() {
    Operand left = operand();
    parser.countOperators(1);
    if (tokens.accept("BETWEEN")) {
      return between(left);
    }
    if (tokens.accept("IN")) {
      return in(left);
    }
    Comparison comparison = Comparison.ofSymbol(tokens.peek());
    if (comparison == null) {
      throw tokens.syntaxError();
    }
    tokens.next();
    Operand right = operand();
    requireDistinct(comparison.symbol(), left, right);
    return parser.rules.checked(new Condition.Compare(left, comparison, right));
  }

  private Condition between(Operand subject) {
    Operand low = operand();
    tokens.expect("AND");
    Operand high = operand();
    Condition between = parser.rules.checked(new Condition.Between(subject, low, high));
    if (low instanceof Operand.Literal first
        && first.value() instanceof Scalar a
        && high instanceof Operand.Literal second
        && second.value() instanceof Scalar b
        && !Comparison.LE.holds(a, b)) {
      String need =
          a.type() == b.type()
              ? "upper bound to be greater than or equal to lower bound"
              : "same data type for lower and upper bounds";
      parser.fault(
          Fault.OPERAND,
          "The BETWEEN operator requires %s; lower bound operand: AttributeValue: {%s:%s}, upper bound operand: AttributeValue: {%s:%s}"
              .formatted(need, a.type(), a.text(), b.type(), b.text()));
    }
    return between;
  }

  private Condition in(Operand subject) {
    tokens.expect("(");
    List<Operand> candidates = tokens.separated(",", this::operand);
    tokens.expect(")");
    if (candidates.size() > Condition.In.MAX_CANDIDATES) {
      parser.fault(
          Fault.OPERAND,
          "The IN operator is provided with too many operands; number of operands: "
              + candidates.size());
    }
    return new Condition.In(subject, List.copyOf(candidates));
  }

  private Condition call() {
    String name = tokens.next();
    ConditionFunction function = ConditionFunction.named(name);
    if (function == null) {
      refuseCall(name);
      return Condition.always();
    }
    List<Operand> operands = parser.arguments(name, function.arity(), this::operand);
    Condition call = parser.rules.checked(new Condition.Call(function, operands));
    if (operands.size() == 2) {
      requireDistinct(name, operands.get(0), operands.get(1));
    }
    return call;
  }

  private Operand operand() {
    if (tokens.peek().equals("(")) {
      return parser.parenthesized(this::operand);
    }
    if (!parser.atCall()) {
      return parser.pathOrValue();
    }
    String name = tokens.next();
    if (!name.equals("size")) {
      return refuseCall(name);
    }
    Operand of = parser.arguments(name, 1, this::operand).get(0);
    parser.rules.requireType(
        name, of, t -> t != AttributeType.N && t != AttributeType.BOOL && t != AttributeType.NULL);
    return new Operand.Size(of);
  }

  private Operand refuseCall(String name) {
    if (name.equals("size") || ConditionFunction.named(name) != null) {
      parser.fault(
          Fault.MISUSE,
          "The function is not allowed to be used this way in an expression; function: " + name);
    } else if (name.equals("if_not_exists") || name.equals("list_append")) {
      parser.fault(
          Fault.MISUSE, "The function is not allowed in a condition expression; function: " + name);
    } else {
      parser.fault(Fault.UNKNOWN_FUNCTION, "Invalid function name; function: " + name);
    }
    return parser.arguments(name, 1, this::operand).get(0);
  }

  private void requireDistinct(String operator, Operand first, Operand second) {
    if (first instanceof DocumentPath && first.equals(second)) {
      parser.fault(
          Fault.OPERAND,
          "The first operand must be distinct from the remaining operands for this operator or function; operator: %s, first operand: %s"
              .formatted(operator, first));
    }
  }
}
