package dev.flywheel.protocol.partiql;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.DocumentPath;
import dev.flywheel.protocol.expression.ExpressionParser;
import dev.flywheel.protocol.expression.Operand;
import dev.flywheel.protocol.expression.Tokens;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Bool;
import dev.flywheel.protocol.value.AttributeValue.L;
import dev.flywheel.protocol.value.AttributeValue.M;
import dev.flywheel.protocol.value.AttributeValue.Null;
import dev.flywheel.protocol.value.AttributeValue.S;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.AttributeValue.ScalarSet;
import dev.flywheel.protocol.value.ItemLimits;
import dev.flywheel.protocol.value.Numbers;
import dev.flywheel.protocol.value.Utf8;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The grammar of names, paths, literals and parameters. */
final class TermParser {
  private static final Pattern WORD = Pattern.compile("[A-Za-z_$][\\w$]*+");
  private static final Pattern NUMBER = Pattern.compile("\\.?[0-9].*+");
  private static final Set<String> KEYWORDS =
      Set.of(
          "SELECT",
          "FROM",
          "WHERE",
          "INSERT",
          "INTO",
          "UPDATE",
          "DELETE",
          "SET",
          "REMOVE",
          "AND",
          "OR",
          "NOT",
          "BETWEEN",
          "IN",
          "IS",
          "MISSING",
          "NULL",
          "TRUE",
          "FALSE",
          "ORDER",
          "BY",
          "RETURNING",
          "VALUE");

  private final Tokens tokens;
  private final Iterator<AttributeValue> parameters;

  TermParser(Tokens tokens, List<AttributeValue> parameters) {
    this.tokens = tokens;
    this.parameters = parameters.iterator();
  }

  void requireAllParametersUsed() {
    if (parameters.hasNext()) {
      throw wrongParameterCount();
    }
  }

  String identifier() {
    if (!atIdentifier()) {
      throw tokens.syntaxError();
    }
    return tokens.peek().startsWith("\"") ? quoted() : tokens.next();
  }

  DocumentPath path() {
    List<DocumentPath.Step> steps = new ArrayList<>(List.of(new DocumentPath.Name(identifier())));
    while (true) {
      if (tokens.accept(".")) {
        steps.add(new DocumentPath.Name(identifier()));
      } else if (tokens.accept("[")) {
        steps.add(
            tokens.peek().startsWith("'")
                ? new DocumentPath.Name(quoted())
                : ExpressionParser.position(tokens));
        tokens.expect("]");
      } else {
        return ExpressionParser.checked(steps);
      }
    }
  }

  Operand pathOrValue() {
    return atIdentifier() ? path() : new Operand.Literal(value());
  }

  AttributeValue value() {
    return value(0);
  }

  private AttributeValue value(int depth) {
    ItemLimits.checkDepth(depth);
    if (tokens.accept("?")) {
      if (!parameters.hasNext()) {
        throw wrongParameterCount();
      }
      return parameters.next();
    }
    if (tokens.peek().startsWith("'")) {
      return new S(quoted());
    }
    if (tokens.accept("NULL")) {
      return new Null();
    }
    if (tokens.accept("TRUE")) {
      return new Bool(true);
    }
    if (tokens.accept("FALSE")) {
      return new Bool(false);
    }
    if (tokens.accept("[")) {
      return new L(until("]", () -> value(depth + 1)));
    }
    if (tokens.accept("<<")) {
      return set(until(">>", () -> value(depth + 1)));
    }
    return tokens.accept("{") ? map(depth + 1) : number();
  }

  private AttributeValue number() {
    String sign = tokens.peek().equals("-") || tokens.peek().equals("+") ? tokens.next() : "";
    if (!NUMBER.matcher(tokens.peek()).matches()) {
      throw tokens.syntaxError();
    }
    return Numbers.parse(sign + tokens.next());
  }

  private AttributeValue map(int depth) {
    Map<String, AttributeValue> entries = new LinkedHashMap<>();
    for (Map.Entry<String, AttributeValue> entry : until("}", () -> entry(depth))) {
      if (entries.put(entry.getKey(), entry.getValue()) != null) {
        throw DynamoException.validation("A tuple has duplicate keys");
      }
    }
    return new M(entries);
  }

  private Map.Entry<String, AttributeValue> entry(int depth) {
    if (!(value(depth) instanceof S name)) {
      throw DynamoException.validation("A tuple's keys must be strings");
    }
    tokens.expect(":");
    return Map.entry(name.value(), value(depth));
  }

  private static AttributeValue set(List<AttributeValue> values) {
    if (values.isEmpty()) {
      throw DynamoException.validation("Empty bags are not supported");
    }
    AttributeType type = values.get(0).type();
    Set<Scalar> members = new LinkedHashSet<>();
    for (AttributeValue value : values) {
      if (!(value instanceof Scalar member) || member.type() != type) {
        throw DynamoException.validation(
            "Unsupported data type in Bag. DynamoDB only supports either numbers or strings in bags");
      }
      if (!members.add(member)) {
        throw DynamoException.invalidParameter("Input collection contains duplicates.");
      }
    }
    return new ScalarSet(AttributeType.valueOf(type + "S"), members);
  }

  private <T> List<T> until(String closing, Supplier<T> element) {
    List<T> elements = tokens.peek().equals(closing) ? List.of() : tokens.separated(",", element);
    tokens.expect(closing);
    return elements;
  }

  /** The text within the next token's quotes, where a doubled quote stands for one. */
  private String quoted() {
    String token = tokens.peek();
    String quote = token.substring(0, 1);
    if (token.chars().filter(c -> c == token.charAt(0)).count() % 2 != 0
        || !Utf8.canEncode(token)) {
      throw tokens.syntaxError();
    }
    tokens.next();
    return token.substring(1, token.length() - 1).replace(quote + quote, quote);
  }

  private boolean atIdentifier() {
    String token = tokens.peek();
    return token.startsWith("\"")
        || (WORD.matcher(token).matches() && !KEYWORDS.contains(token.toUpperCase(Locale.ROOT)));
  }

  private static DynamoException wrongParameterCount() {
    return DynamoException.validation("Number of parameters in request and statement don't match.");
  }
}
