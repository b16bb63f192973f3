package dev.flywheel.protocol.expression;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.B;
import dev.flywheel.protocol.value.AttributeValue.L;
import dev.flywheel.protocol.value.AttributeValue.S;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.AttributeValue.ScalarSet;
import java.util.List;
import java.util.Locale;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** The functions that give a truth value. */
public enum ConditionFunction {
  ATTRIBUTE_EXISTS(1),
  ATTRIBUTE_NOT_EXISTS(1),
  ATTRIBUTE_TYPE(2),
  BEGINS_WITH(2),
  CONTAINS(2);

  /** Up to this length of the part sought, the JDK's quadratic search is the quicker. */
  private static final int SHORT_PART = 32;

  private final int arity;

  ConditionFunction(int arity) {
    this.arity = arity;
  }

  public static @Nullable ConditionFunction named(String name) {
    for (ConditionFunction function : values()) {
      if (function.wireName().equals(name)) {
        return function;
      }
    }
    return null;
  }

  public String wireName() {
    return name().toLowerCase(Locale.ROOT);
  }

  public int arity() {
    return arity;
  }

  public Condition of(Operand... operands) {
    return new Condition.Call(this, List.of(operands));
  }

  boolean holds(@Nullable AttributeValue subject, @Nullable AttributeValue argument) {
    if (subject == null) {
      return this == ATTRIBUTE_NOT_EXISTS;
    }
    return switch (this) {
      case ATTRIBUTE_EXISTS -> true;
      case ATTRIBUTE_NOT_EXISTS -> false;
      case ATTRIBUTE_TYPE ->
          argument instanceof S type && type.value().equals(subject.type().name());
      case BEGINS_WITH -> matchText(subject, argument, String::startsWith);
      case CONTAINS -> argument != null && contains(subject, argument);
    };
  }

  private static boolean contains(AttributeValue whole, AttributeValue part) {
    if (whole instanceof ScalarSet set) {
      return part instanceof Scalar member && set.members().contains(member);
    }
    if (whole instanceof L list) {
      return list.elements().contains(part);
    }
    return matchText(whole, part, ConditionFunction::search);
  }

  private static boolean matchText(
      AttributeValue whole, @Nullable AttributeValue part, BiPredicate<String, String> match) {
    if (whole instanceof B a && part instanceof B b) {
      return match.test(new String(a.bytes(), ISO_8859_1), new String(b.bytes(), ISO_8859_1));
    }
    return whole instanceof S a && part instanceof S b && match.test(a.value(), b.value());
  }

  /** Knuth, Morris and Pratt's search, whose time is linear whatever the strings. */
  private static boolean search(String whole, String part) {
    if (part.length() <= SHORT_PART || part.length() > whole.length()) {
      return whole.contains(part);
    }
    int[] borders = new int[part.length()];
    for (int i = 1; i < part.length(); i++) {
      borders[i] = extend(part, borders, borders[i - 1], part.charAt(i));
    }
    int matched = 0;
    for (int i = 0; i < whole.length() && matched < part.length(); i++) {
      matched = extend(part, borders, matched, whole.charAt(i));
    }
    return matched == part.length();
  }

  private static int extend(String part, int[] borders, int matched, char next) {
    while (matched > 0 && part.charAt(matched) != next) {
      matched = borders[matched - 1];
    }
    return part.charAt(matched) == next ? matched + 1 : 0;
  }
}
