package dev.flywheel.protocol.expression;

import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import org.jspecify.annotations.Nullable;

/** The six comparators. */
public enum Comparison {
  EQ("="),
  NE("<>"),
  LT("<"),
  LE("<="),
  GT(">"),
  GE(">=");

  private final String symbol;

  Comparison(String symbol) {
    this.symbol = symbol;
  }

  public static @Nullable Comparison ofSymbol(String symbol) {
    for (Comparison comparison : values()) {
      if (comparison.symbol.equals(symbol)) {
        return comparison;
      }
    }
    return null;
  }

  public String symbol() {
    return symbol;
  }

  /** The comparator that says the same with its operands swapped. */
  public Comparison mirrored() {
    return switch (this) {
      case EQ, NE -> this;
      case LT -> GT;
      case LE -> GE;
      case GT -> LT;
      case GE -> LE;
    };
  }

  /** A missing value equals nothing, and only scalars of one type have an order. */
  public boolean holds(@Nullable AttributeValue left, @Nullable AttributeValue right) {
    if (this == EQ || this == NE) {
      return (left != null && left.equals(right)) == (this == EQ);
    }
    if (!(left instanceof Scalar a && right instanceof Scalar b) || a.type() != b.type()) {
      return false;
    }
    int order = Scalar.compare(a, b);
    return order == 0 ? this == LE || this == GE : (order < 0) == (this == LT || this == LE);
  }
}
