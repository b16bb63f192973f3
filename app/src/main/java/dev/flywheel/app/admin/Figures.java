package dev.flywheel.app.admin;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The admin API's values, as text for a terminal. What is unknown shows as a dash. */
final class Figures {
  private static final String UNKNOWN = "-";
  private static final List<String> SIZES = List.of("B", "KB", "MB", "GB", "TB");
  private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private Figures() {}

  static String number(JsonNode value) {
    return value.isNumber() ? number(value.asDouble()) : UNKNOWN;
  }

  static String number(double value) {
    boolean whole = Math.abs(value) >= 100 || value == Math.rint(value);
    return String.format(Locale.ROOT, whole ? "%,.0f" : "%.1f", value);
  }

  static String percent(JsonNode share) {
    return share.isNumber()
        ? String.format(Locale.ROOT, "%.1f%%", 100 * share.asDouble())
        : UNKNOWN;
  }

  static String millis(JsonNode seconds) {
    return seconds.isNumber()
        ? BigDecimal.valueOf(seconds.asDouble() * 1000).round(new MathContext(2)).toPlainString()
        : UNKNOWN;
  }

  static String bytes(JsonNode size) {
    double scaled = size.asDouble();
    int power = 0;
    while (scaled >= 1024 && power < SIZES.size() - 1) {
      scaled /= 1024;
      power++;
    }
    return number(scaled) + " " + SIZES.get(power);
  }

  /** With JSON's escapes for the characters that could steer a terminal, or hide in it. */
  static String escaped(String text) {
    return INVISIBLE
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found
                        .group()
                        .chars()
                        .mapToObj(unit -> String.format("\\u%04x", unit))
                        .collect(Collectors.joining())));
  }
}
