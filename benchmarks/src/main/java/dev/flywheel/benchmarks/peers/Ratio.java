package dev.flywheel.benchmarks.peers;

import java.math.BigDecimal;
import java.math.MathContext;

/** A ratio within one run, beside its target. A ratio without a target has an empty one. */
record Ratio(String name, double value, String target, boolean met) {
  static Ratio atLeast(String name, double value, double bound) {
    return new Ratio(name, value, "at least " + plain(bound), value >= bound);
  }

  /** A ratio that is not positive came of noise in a difference, and so meets no target. */
  static Ratio atMost(String name, double value, double bound) {
    return new Ratio(name, value, "at most " + plain(bound), value > 0 && value <= bound);
  }

  static Ratio above(String name, double value, double bound) {
    return new Ratio(name, value, "above " + plain(bound), value > bound);
  }

  static Ratio between(String name, double value, double low, double high) {
    return new Ratio(name, value, plain(low) + " to " + plain(high), value >= low && value <= high);
  }

  static Ratio withoutTarget(String name, double value) {
    return new Ratio(name, value, "", true);
  }

  /** The same two rows' requests for each second of their servers' CPU. */
  static Ratio perCpuSecond(String name, Row first, Row second) {
    return withoutTarget(
        name + ", per second of server CPU", second.over(first, Quantity.SERVER_CPU));
  }

  private static String plain(double bound) {
    return BigDecimal.valueOf(bound).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
