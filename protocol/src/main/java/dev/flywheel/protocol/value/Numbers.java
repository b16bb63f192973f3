package dev.flywheel.protocol.value;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.value.AttributeValue.N;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** DynamoDB's numbers: 38 significant digits, and zero or a magnitude from 1E-130 below 1E126. */
public final class Numbers {
  private static final int MAX_DIGITS = 38;
  private static final Pattern SYNTAX =
      Pattern.compile(
          "([+-]?+)([0-9]*+)(?:\\.([0-9]*+))?+(?:[eE]([+-]?+)(?:0(?=[0-9]))*+([0-9]++))?+");

  private Numbers() {}

  /** Reads any spelling, in time linear in its length: BigDecimal alone would be quadratic. */
  public static N parse(String text) {
    Matcher parts = SYNTAX.matcher(text);
    if (!parts.matches()) {
      throw notANumber(text);
    }
    String fraction = parts.group(3) == null ? "" : parts.group(3);
    String digits = parts.group(2) + fraction;
    if (digits.isEmpty()) {
      throw notANumber(text);
    }
    int first = 0;
    int end = digits.length();
    while (first < end && digits.charAt(first) == '0') {
      first++;
    }
    while (first < end && digits.charAt(end - 1) == '0') {
      end--;
    }
    if (first == end) {
      return new N(BigDecimal.ZERO);
    }
    long scale = fraction.length() - (digits.length() - end) - exponent(parts);
    check(end - first, scale);
    BigInteger unscaled = new BigInteger(parts.group(1) + digits.substring(first, end));
    return new N(new BigDecimal(unscaled, (int) scale));
  }

  /** The result of arithmetic, refused if DynamoDB could not store it. */
  public static N of(BigDecimal value) {
    N number = new N(value);
    check(number.value().precision(), number.value().scale());
    return number;
  }

  /** One byte, one for each pair of digits aligned on the decimal point, and one for a minus. */
  static int size(BigDecimal stripped) {
    if (stripped.signum() == 0) {
      return 1;
    }
    int lowest = -stripped.scale();
    int highest = lowest + stripped.precision() - 1;
    int pairs = Math.floorDiv(highest, 2) - Math.floorDiv(lowest, 2) + 1;
    return 1 + pairs + (stripped.signum() < 0 ? 1 : 0);
  }

  private static long exponent(Matcher parts) {
    String digits = parts.group(5);
    if (digits == null) {
      return 0;
    }
    long magnitude = digits.length() > 12 ? 1L << 40 : Long.parseLong(digits);
    return parts.group(4).equals("-") ? -magnitude : magnitude;
  }

  private static void check(int precision, long scale) {
    long magnitude = precision - scale - 1;
    if (magnitude > 125) {
      throw DynamoException.validation(
          "Number overflow. Attempting to store a number with magnitude larger than supported"
              + " range");
    }
    if (magnitude < -130) {
      throw DynamoException.validation(
          "Number underflow. Attempting to store a number with magnitude smaller than supported"
              + " range");
    }
    if (precision > MAX_DIGITS) {
      throw DynamoException.validation(
          "Attempting to store more than 38 significant digits in a Number");
    }
  }

  private static DynamoException notANumber(String text) {
    return DynamoException.validation(
        "The parameter cannot be converted to a numeric value"
            + (text.isEmpty() ? "" : ": " + text));
  }
}
