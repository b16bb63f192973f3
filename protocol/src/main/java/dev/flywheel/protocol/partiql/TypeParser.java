package dev.flywheel.protocol.partiql;

import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.ConditionFunction;
import dev.flywheel.protocol.expression.Operand;
import dev.flywheel.protocol.expression.Tokens;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.AttributeValue;
import java.util.List;
import java.util.Locale;

/** The grammar of what follows {@code IS}: {@code MISSING}, or one of PartiQL's type names. */
final class TypeParser {
  private TypeParser() {}

  static Condition parse(Operand subject, Tokens tokens) {
    if (tokens.accept("MISSING")) {
      return ConditionFunction.ATTRIBUTE_NOT_EXISTS.of(subject);
    }
    return Condition.anyOf(types(tokens).stream().map(type -> hasType(subject, type)).toList());
  }

  /** The types of attribute value that the next name stands for. */
  private static List<AttributeType> types(Tokens tokens) {
    return switch (tokens.next().toUpperCase(Locale.ROOT)) {
      case "NULL" -> List.of(AttributeType.NULL);
      case "BOOL", "BOOLEAN" -> List.of(AttributeType.BOOL);
      case "STRING", "VARCHAR", "CHAR" -> List.of(AttributeType.S);
      case "CHARACTER" -> {
        tokens.accept("VARYING");
        yield List.of(AttributeType.S);
      }
      case "DECIMAL", "DEC", "NUMERIC", "FLOAT", "REAL" -> List.of(AttributeType.N);
      case "INTEGER", "INT", "INT2", "INT4", "INT8", "SMALLINT", "BIGINT" ->
          List.of(AttributeType.N);
      case "DOUBLE" -> {
        tokens.expect("PRECISION");
        yield List.of(AttributeType.N);
      }
      case "BLOB" -> List.of(AttributeType.B);
      case "LIST" -> List.of(AttributeType.L);
      case "TUPLE", "STRUCT" -> List.of(AttributeType.M);
      case "BAG" -> List.of(AttributeType.SS, AttributeType.NS, AttributeType.BS);
      default -> throw StatementParser.malformed("Expected type name");
    };
  }

  private static Condition hasType(Operand subject, AttributeType type) {
    return ConditionFunction.ATTRIBUTE_TYPE.of(
        subject, new Operand.Literal(new AttributeValue.S(type.name())));
  }
}
