package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Comparison;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.ConditionFunction;
import dev.flywheel.protocol.expression.DocumentPath;
import dev.flywheel.protocol.expression.KeyTerm;
import dev.flywheel.protocol.expression.Operand;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Bool;
import dev.flywheel.protocol.value.AttributeValue.Null;
import dev.flywheel.protocol.value.ValueJson;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Translates {@code Expected}, {@code KeyConditions} and the two filters into conditions. */
final class LegacyConditions {
  private static final String OPERATOR = "ComparisonOperator";
  private static final String VALUES = "AttributeValueList";

  /** More than an expression has room for. It bounds the time that a filter takes for each item. */
  private static final int MAX_OPERANDS = 4096;

  private enum Operator {
    IN,
    NULL,
    BETWEEN,
    LT,
    NOT_CONTAINS,
    EQ,
    GT,
    NOT_NULL,
    NE,
    LE,
    BEGINS_WITH,
    GE,
    CONTAINS
  }

  private LegacyConditions() {}

  static Condition expected(Parameters request) {
    return joined(request, each(request, "Expected", LegacyConditions::expectation));
  }

  static Condition filter(Parameters request, String name) {
    return joined(request, each(request, name, LegacyConditions::comparison));
  }

  static Condition keyConditions(Parameters request) {
    if (!request.has("KeyConditions")) {
      throw DynamoException.validation(
          "Either the KeyConditions or KeyConditionExpression parameter must be specified in the request.");
    }
    List<Condition> parts = each(request, "KeyConditions", LegacyConditions::comparison);
    if (parts.isEmpty()) {
      throw DynamoException.validation("Conditions can be of length 1 or 2 only");
    }
    if (parts.stream().anyMatch(part -> KeyTerm.of(part) == null)) {
      throw DynamoException.validation(
          "Attempted conditional constraint is not an indexable operation");
    }
    return Condition.allOf(parts);
  }

  private static List<Condition> each(
      Parameters request, String name, BiFunction<DocumentPath, Parameters, Condition> read) {
    List<Condition> parts = new ArrayList<>();
    request
        .structuresByKey(name)
        .forEach(
            (attribute, part) -> parts.add(read.apply(LegacyParameters.path(attribute), part)));
    return parts;
  }

  private static Condition joined(Parameters request, List<Condition> parts) {
    boolean any = request.oneOf("ConditionalOperator", "AND", "OR").equals("OR");
    request.check();
    if (parts.isEmpty() && request.has("ConditionalOperator")) {
      throw DynamoException.invalidParameter(
          "ConditionalOperator cannot be used without Filter or Expected");
    }
    Condition joined = any ? Condition.anyOf(parts) : Condition.allOf(parts);
    if (joined.operands().size() > MAX_OPERANDS) {
      throw DynamoException.invalidParameter(
          "The conditions have more than " + MAX_OPERANDS + " attributes and values");
    }
    return joined;
  }

  private static Condition expectation(DocumentPath path, Parameters part) {
    boolean exists = part.flag("Exists", true);
    boolean hasValue = part.has("Value");
    String fault = null;
    if (hasValue && part.has(VALUES)) {
      fault = "Value and AttributeValueList cannot be used together";
    } else if (part.has(OPERATOR)) {
      if (part.has("Exists")) {
        fault = "Exists and ComparisonOperator cannot be used together";
      } else if (!hasValue
          && !part.has(VALUES)
          && !String.valueOf(part.text(OPERATOR)).endsWith("NULL")) {
        fault =
            "Value or AttributeValueList must be used with ComparisonOperator: "
                + part.text(OPERATOR);
      }
    } else if (part.has(VALUES)) {
      fault = "AttributeValueList can only be used with a ComparisonOperator";
    } else if (exists && !hasValue) {
      fault = "Value must be provided when Exists is " + (part.has("Exists") ? "true" : "null");
    } else if (!exists && hasValue) {
      fault = "Value cannot be used when Exists is false";
    }
    if (fault != null) {
      throw DynamoException.invalidParameter(fault + " for Attribute: " + path.attribute());
    }
    Operator operator = part.choice(OPERATOR, exists ? Operator.EQ : Operator.NULL);
    part.check();
    return translate(
        path,
        operator,
        hasValue ? List.of(part.json().get("Value")) : part.list(VALUES, 0, Integer.MAX_VALUE));
  }

  private static Condition comparison(DocumentPath path, Parameters part) {
    part.require(OPERATOR);
    Operator operator = part.choice(OPERATOR, Operator.EQ);
    part.check();
    return translate(path, operator, part.list(VALUES, 0, Integer.MAX_VALUE));
  }

  private static Condition translate(DocumentPath path, Operator operator, List<JsonNode> json) {
    List<AttributeValue> values = json.stream().map(ValueJson::read).toList();
    check(operator, values);
    List<Operand> operands = values.stream().<Operand>map(Operand.Literal::new).toList();
    return switch (operator) {
      case NULL -> ConditionFunction.ATTRIBUTE_NOT_EXISTS.of(path);
      case NOT_NULL -> ConditionFunction.ATTRIBUTE_EXISTS.of(path);
      case IN -> new Condition.In(path, operands);
      case BETWEEN -> new Condition.Between(path, operands.get(0), operands.get(1));
      case BEGINS_WITH -> ConditionFunction.BEGINS_WITH.of(path, operands.get(0));
      case CONTAINS -> ConditionFunction.CONTAINS.of(path, operands.get(0));
      case NOT_CONTAINS ->
          Condition.allOf(
              List.of(
                  ConditionFunction.ATTRIBUTE_EXISTS.of(path),
                  new Condition.Not(ConditionFunction.CONTAINS.of(path, operands.get(0)))));
      case EQ, NE, LT, LE, GT, GE ->
          new Condition.Compare(path, Comparison.valueOf(operator.name()), operands.get(0));
    };
  }

  private static void check(Operator operator, List<AttributeValue> values) {
    int arity =
        switch (operator) {
          case NULL, NOT_NULL -> 0;
          case BETWEEN -> 2;
          case IN -> Math.max(1, values.size());
          default -> 1;
        };
    if (values.size() != arity) {
      throw DynamoException.invalidParameter(
          "Invalid number of argument(s) for the " + operator + " ComparisonOperator");
    }
    for (AttributeValue value : values) {
      AttributeType type = value.type();
      if (type != values.get(0).type()) {
        throw DynamoException.invalidParameter(
            "AttributeValues inside AttributeValueList must be of same type");
      }
      boolean allowed =
          switch (operator) {
            case EQ, NE -> true;
            case BEGINS_WITH -> type == AttributeType.S || type == AttributeType.B;
            case CONTAINS, NOT_CONTAINS ->
                type.isScalar() || value instanceof Bool || value instanceof Null;
            default -> type.isScalar();
          };
      if (!allowed) {
        throw DynamoException.invalidParameter(
            "ComparisonOperator "
                + operator
                + " is not valid for "
                + type
                + " AttributeValue type");
      }
    }
    if (operator == Operator.BETWEEN && Comparison.GT.holds(values.get(0), values.get(1))) {
      throw DynamoException.validation(
          "The BETWEEN condition was provided a range where the lower bound is greater than the upper bound");
    }
  }
}
