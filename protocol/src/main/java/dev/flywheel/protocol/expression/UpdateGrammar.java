package dev.flywheel.protocol.expression;

import dev.flywheel.protocol.expression.ExpressionParser.Fault;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.N;
import dev.flywheel.protocol.value.AttributeValue.ScalarSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;

/** The grammar of update expressions. */
final class UpdateGrammar {
  private final ExpressionParser parser;
  private final Tokens tokens;

  UpdateGrammar(ExpressionParser parser) {
    this.parser = parser;
    this.tokens = parser.tokens;
  }

  List<UpdateAction> actions() {
    List<UpdateAction> actions = new ArrayList<>();
    Set<String> sections = new HashSet<>();
    do {
      String section = tokens.peek().toUpperCase(Locale.ROOT);
      Supplier<UpdateAction> action =
          switch (section) {
            case "SET" -> this::assignment;
            case "REMOVE" -> () -> new UpdateAction.Remove(parser.path());
            case "ADD" -> () -> new UpdateAction.Add(parser.path(), numberOrSet(section));
            case "DELETE" -> () -> new UpdateAction.Delete(parser.path(), numberOrSet(section));
            default -> throw tokens.syntaxError();
          };
      tokens.next();
      if (!sections.add(section)) {
        parser.fault(
            Fault.MISUSE,
            "The \"" + section + "\" section can only be used once in an update expression;");
      }
      actions.addAll(tokens.separated(",", action));
    } while (!tokens.peek().isEmpty());
    return actions;
  }

  private UpdateAction assignment() {
    DocumentPath path = parser.path();
    tokens.expect("=");
    return new UpdateAction.Assign(path, value());
  }

  private Operand value() {
    if (tokens.closing(0) > 0 && !isSign(tokens.peek(tokens.closing(0) + 1))) {
      return parser.parenthesized(this::value);
    }
    Operand left = operand();
    if (!isSign(tokens.peek())) {
      return left;
    }
    String sign = tokens.next();
    parser.countOperators(1);
    Operand right = operand();
    parser.rules.requireType(sign, left, type -> type == AttributeType.N);
    parser.rules.requireType(sign, right, type -> type == AttributeType.N);
    return new Operand.Sum(left, sign.equals("-"), right);
  }

  private Operand operand() {
    if (tokens.peek().equals("(")) {
      return parser.parenthesized(this::operand);
    }
    if (!parser.atCall()) {
      return parser.pathOrValue();
    }
    String name = tokens.next();
    List<Operand> operands = parser.arguments(name, 2, this::operand);
    if (name.equals("if_not_exists")) {
      return new Operand.IfNotExists(
          parser.rules.requirePath(name, operands.get(0)), operands.get(1));
    }
    if (name.equals("list_append")) {
      operands.forEach(
          list -> parser.rules.requireType(name, list, type -> type == AttributeType.L));
    } else if (name.equals("size") || ConditionFunction.named(name) != null) {
      parser.fault(
          Fault.MISUSE, "The function is not allowed in an update expression; function: " + name);
    } else {
      parser.fault(Fault.UNKNOWN_FUNCTION, "Invalid function name; function: " + name);
    }
    return new Operand.ListAppend(operands.get(0), operands.get(1));
  }

  private AttributeValue numberOrSet(String section) {
    AttributeValue value = parser.value();
    if (!(value instanceof ScalarSet || (value instanceof N && section.equals("ADD")))) {
      String type =
          switch (value.type()) {
            case S -> "STRING";
            case N -> "NUMBER";
            case B -> "BINARY";
            case BOOL -> "BOOLEAN";
            case L -> "LIST";
            case M -> "MAP";
            default -> "NULL";
          };
      parser.fault(
          Fault.OPERAND,
          "Incorrect operand type for operator or function; operator: %s, operand type: %s, typeSet: ALLOWED_FOR_%s_OPERAND"
              .formatted(section, type, section));
    }
    return value;
  }

  private static boolean isSign(String token) {
    return token.equals("+") || token.equals("-");
  }
}
