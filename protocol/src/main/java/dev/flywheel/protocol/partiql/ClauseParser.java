package dev.flywheel.protocol.partiql;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Comparison;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.ConditionFunction;
import dev.flywheel.protocol.expression.DocumentPath;
import dev.flywheel.protocol.expression.Operand;
import dev.flywheel.protocol.expression.OperandRules;
import dev.flywheel.protocol.expression.Tokens;
import dev.flywheel.protocol.expression.UpdateAction;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Bool;
import dev.flywheel.protocol.value.AttributeValue.L;
import dev.flywheel.protocol.value.AttributeValue.ScalarSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;

/** The grammar of WHERE and SET clauses. */
final class ClauseParser {
  private static final Set<String> OPERATORS = Set.of("BETWEEN", "IN", "IS", "NOT", "!=");
  private static final OperandRules RULES =
      new OperandRules(
          message -> {
            throw DynamoException.validation(message);
          });

  private final Tokens tokens;
  private final TermParser terms;

  ClauseParser(Tokens tokens, TermParser terms) {
    this.tokens = tokens;
    this.terms = terms;
  }

  Condition condition() {
    return Condition.anyOf(
        tokens.separated("OR", () -> Condition.allOf(tokens.separated("AND", this::negation))));
  }

  UpdateAction assignment() {
    DocumentPath path = terms.path();
    tokens.expect("=");
    boolean add = acceptCall("set_add");
    if (!add && !acceptCall("set_delete")) {
      return new UpdateAction.Assign(path, sum());
    }
    DocumentPath source = terms.path();
    tokens.expect(",");
    AttributeValue members = terms.value();
    tokens.expect(")");
    if (!source.equals(path) || !(members instanceof ScalarSet)) {
      throw DynamoException.validation(
          "SET_ADD and SET_DELETE take the path that is being set, and a set");
    }
    return add ? new UpdateAction.Add(path, members) : new UpdateAction.Delete(path, members);
  }

  private Condition negation() {
    if (tokens.accept("NOT")) {
      return new Condition.Not(tokens.nested(this::negation));
    }
    if (!(tokens.closing(0) > 0 && isOperator(tokens.peek(tokens.closing(0) + 1)))
        && tokens.accept("(")) {
      return closed(this::condition);
    }
    if (acceptCall("exists")) {
      throw DynamoException.validation("Unrecognized function: exists");
    }
    if (acceptCall("missing")) {
      return truthTest(ConditionFunction.ATTRIBUTE_NOT_EXISTS.of(closed(terms::path)));
    }
    for (ConditionFunction function : ConditionFunction.values()) {
      if (acceptCall(function.wireName())) {
        List<Operand> operands = arguments(function.wireName(), function.arity(), this::operand);
        return truthTest(RULES.checked(new Condition.Call(function, operands)));
      }
    }
    return predicate(operand());
  }

  /** A function's result, which may be compared with TRUE or FALSE. */
  private Condition truthTest(Condition call) {
    boolean equal = tokens.accept("=");
    if (!equal && !tokens.accept("<>") && !tokens.accept("!=")) {
      return call;
    }
    if (!(terms.value() instanceof Bool truth)) {
      throw StatementParser.malformed("Expected TRUE or FALSE");
    }
    return truth.value() == equal ? call : new Condition.Not(call);
  }

  private Condition predicate(Operand subject) {
    boolean is = tokens.accept("IS");
    boolean negated = tokens.accept("NOT");
    Condition condition;
    if (is) {
      condition = TypeParser.parse(subject, tokens);
    } else if (tokens.accept("BETWEEN")) {
      Operand low = operand();
      tokens.expect("AND");
      condition = RULES.checked(new Condition.Between(subject, low, operand()));
    } else if (tokens.accept("IN")) {
      List<Operand> candidates = candidates();
      if (candidates.size() > Condition.In.MAX_CANDIDATES) {
        throw DynamoException.validation(
            "Too many operands for the IN operator: " + candidates.size());
      }
      condition = new Condition.In(subject, candidates);
    } else {
      Comparison comparison = Comparison.ofSymbol(tokens.peek().replace("!=", "<>"));
      if (comparison == null || negated) {
        throw tokens.syntaxError();
      }
      tokens.next();
      condition = RULES.checked(new Condition.Compare(subject, comparison, operand()));
    }
    return negated ? new Condition.Not(condition) : condition;
  }

  private List<Operand> candidates() {
    if (tokens.accept("(")) {
      return closed(() -> tokens.separated(",", this::operand));
    }
    AttributeValue list = terms.value();
    if (!(list instanceof L values)) {
      throw DynamoException.validation("The IN operator takes a list");
    }
    return values.elements().stream().<Operand>map(Operand.Literal::new).toList();
  }

  private Operand operand() {
    if (tokens.accept("(")) {
      return closed(this::operand);
    }
    return acceptCall("size") ? new Operand.Size(closed(terms::path)) : terms.pathOrValue();
  }

  private Operand sum() {
    Operand left = addend();
    boolean subtract = tokens.accept("-");
    return subtract || tokens.accept("+") ? new Operand.Sum(left, subtract, addend()) : left;
  }

  private Operand addend() {
    if (tokens.accept("(")) {
      return closed(this::sum);
    }
    if (acceptCall("list_append")) {
      List<Operand> lists = arguments("list_append", 2, this::addend);
      return new Operand.ListAppend(lists.get(0), lists.get(1));
    }
    if (acceptCall("if_not_exists")) {
      DocumentPath path = terms.path();
      tokens.expect(",");
      return new Operand.IfNotExists(path, closed(this::addend));
    }
    return terms.pathOrValue();
  }

  private List<Operand> arguments(String function, int arity, Supplier<Operand> operand) {
    List<Operand> arguments =
        tokens.accept(")") ? List.of() : closed(() -> tokens.separated(",", operand));
    if (arguments.size() != arity) {
      throw DynamoException.validation(OperandRules.wrongCount(function, arguments.size()));
    }
    return arguments;
  }

  /** Parses what stands before a closing parenthesis, and the parenthesis. */
  private <T> T closed(Supplier<T> inner) {
    T parsed = tokens.nested(inner);
    tokens.expect(")");
    return parsed;
  }

  private boolean acceptCall(String function) {
    return tokens.peek(1).equals("(") && tokens.accept(function) && tokens.accept("(");
  }

  private static boolean isOperator(String token) {
    return Comparison.ofSymbol(token) != null || OPERATORS.contains(token.toUpperCase(Locale.ROOT));
  }
}
