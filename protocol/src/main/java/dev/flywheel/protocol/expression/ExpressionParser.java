package dev.flywheel.protocol.expression;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Null;
import dev.flywheel.protocol.value.Utf8;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Parses DynamoDB's expressions. This class has what the three grammars share: paths, values,
 * limits and the order in which faults are reported.
 */
public final class ExpressionParser {
  /** A syntax error is reported first, and otherwise the earliest of these kinds. */
  enum Fault {
    PARENTHESES,
    UNKNOWN_FUNCTION,
    MISUSE,
    RESERVED_WORD,
    UNDEFINED,
    OPERAND
  }

  private static final int MAX_SIZE = 4096;
  private static final int MAX_OPERATORS = 300;
  private static final int MAX_PATH_STEPS = 32;
  private static final Pattern SYNTAX =
      Pattern.compile("\\s++|([#:]\\w++|[A-Za-z]\\w*+|[0-9]++|<[>=]|>=|.)", Pattern.DOTALL);
  private static final Pattern WORD = Pattern.compile("[A-Za-z]\\w*+");
  private static final Pattern INDEX = Pattern.compile("0|[1-9][0-9]*+");
  private static final Set<String> KEYWORDS =
      Set.of("AND", "OR", "NOT", "BETWEEN", "IN", "SET", "ADD", "DELETE");

  final Tokens tokens;
  final OperandRules rules = new OperandRules(message -> fault(Fault.OPERAND, message));
  private final Placeholders placeholders;
  private final SortedMap<Fault, String> faults = new TreeMap<>();
  private int operators;

  private ExpressionParser(String text, Placeholders placeholders) {
    this.tokens = new Tokens(text, SYNTAX);
    this.placeholders = placeholders;
  }

  /** Parses a condition, a filter or a key condition, blaming faults on the named parameter. */
  public static Condition condition(String parameter, String text, Placeholders placeholders) {
    return parse(
        parameter, text, placeholders, p -> new ConditionGrammar(p).condition(), same -> same);
  }

  public static Update update(String text, Placeholders placeholders) {
    return parse(
        "UpdateExpression", text, placeholders, p -> new UpdateGrammar(p).actions(), Update::new);
  }

  public static Projection projection(String text, Placeholders placeholders) {
    return parse(
        "ProjectionExpression",
        text,
        placeholders,
        p -> p.tokens.separated(",", p::path),
        Projection::new);
  }

  private static <T, R> R parse(
      String parameter,
      String text,
      Placeholders placeholders,
      Function<ExpressionParser, T> grammar,
      Function<T, R> finish) {
    try {
      if (text.isEmpty()) {
        throw DynamoException.validation("The expression can not be empty;");
      }
      if (Utf8.length(text) > MAX_SIZE) {
        throw DynamoException.validation(
            "Expression size has exceeded the maximum allowed size; expression size: "
                + Utf8.length(text));
      }
      ExpressionParser parser = new ExpressionParser(text, placeholders);
      T parsed = grammar.apply(parser);
      parser.tokens.expectEnd();
      if (!parser.faults.isEmpty()) {
        throw DynamoException.validation(parser.faults.values().iterator().next());
      }
      return finish.apply(parsed);
    } catch (DynamoException e) {
      throw e.within("Invalid " + parameter + ": ", "");
    }
  }

  void fault(Fault kind, String message) {
    faults.putIfAbsent(kind, message);
  }

  void countOperators(int count) {
    operators += count;
    if (operators > MAX_OPERATORS) {
      throw DynamoException.validation(
          "The expression contains too many operators; operator count: " + operators);
    }
  }

  /** Parses what stands between parentheses. */
  <T> T parenthesized(Supplier<T> inner) {
    if (tokens.closing(1) > 0 && tokens.closing(1) == tokens.closing(0) - 1) {
      fault(Fault.PARENTHESES, "The expression has redundant parentheses;");
    }
    tokens.expect("(");
    T parsed = tokens.nested(inner);
    tokens.expect(")");
    return parsed;
  }

  boolean atCall() {
    return tokens.peek(1).equals("(") && isIdentifier(tokens.peek());
  }

  /** Parses a call's operands, and notes a fault unless there are as many as it takes. */
  List<Operand> arguments(String function, int arity, Supplier<Operand> operand) {
    countOperators(1);
    tokens.expect("(");
    List<Operand> arguments = tokens.nested(() -> tokens.separated(",", operand));
    tokens.expect(")");
    if (arguments.size() == arity) {
      return List.copyOf(arguments);
    }
    fault(Fault.OPERAND, OperandRules.wrongCount(function, arguments.size()));
    return Collections.nCopies(arity, arguments.get(0));
  }

  Operand pathOrValue() {
    return tokens.peek().startsWith(":") ? new Operand.Literal(value()) : path();
  }

  AttributeValue value() {
    if (!atPlaceholder(":")) {
      throw tokens.syntaxError();
    }
    String key = tokens.next();
    AttributeValue value = placeholders.value(key);
    if (value != null) {
      return value;
    }
    fault(
        Fault.UNDEFINED,
        "An expression attribute value used in expression is not defined; attribute value: " + key);
    return new Null();
  }

  DocumentPath path() {
    List<DocumentPath.Step> steps = new ArrayList<>(List.of(name()));
    while (true) {
      if (tokens.accept(".")) {
        steps.add(name());
      } else if (tokens.accept("[")) {
        steps.add(position(tokens));
        tokens.expect("]");
      } else {
        return checked(steps);
      }
    }
  }

  /** Parses the number within a path's brackets. */
  public static DocumentPath.Position position(Tokens tokens) {
    if (!INDEX.matcher(tokens.peek()).matches()) {
      throw tokens.syntaxError();
    }
    String digits = tokens.next();
    try {
      return new DocumentPath.Position(Integer.parseInt(digits));
    } catch (NumberFormatException tooLarge) {
      throw DynamoException.validation(
          "List index is not within the allowable range; index: [" + digits + "]");
    }
  }

  /** The path of these steps, unless there are more than any item has levels. */
  public static DocumentPath checked(List<DocumentPath.Step> steps) {
    if (steps.size() > MAX_PATH_STEPS) {
      throw DynamoException.validation(
          "The document path has too many nesting levels; nesting levels: " + steps.size());
    }
    return new DocumentPath(List.copyOf(steps));
  }

  private DocumentPath.Name name() {
    String token = tokens.peek();
    String name = token;
    if (atPlaceholder("#")) {
      name = placeholders.name(token);
      if (name == null) {
        name = token;
        fault(
            Fault.UNDEFINED,
            "An expression attribute name used in the document path is not defined; attribute name: "
                + token);
      }
    } else if (!isIdentifier(token)) {
      throw tokens.syntaxError();
    } else if (ReservedWords.contains(token)) {
      fault(
          Fault.RESERVED_WORD, "Attribute name is a reserved keyword; reserved keyword: " + token);
    }
    tokens.next();
    return new DocumentPath.Name(name);
  }

  private boolean atPlaceholder(String sigil) {
    return tokens.peek().startsWith(sigil) && tokens.peek().length() > 1;
  }

  private static boolean isIdentifier(String token) {
    return WORD.matcher(token).matches() && !KEYWORDS.contains(token.toUpperCase(Locale.ROOT));
  }
}
