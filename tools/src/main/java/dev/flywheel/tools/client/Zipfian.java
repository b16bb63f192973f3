package dev.flywheel.tools.client;

import java.util.Arrays;
import java.util.random.RandomGenerator;

/** Draws the key of rank r with a weight of 1 / r^exponent. Thread-safe. */
public final class Zipfian {
  public static final double YCSB_EXPONENT = 0.99;

  private final double[] cumulative;

  public Zipfian(int keys) {
    this(keys, YCSB_EXPONENT);
  }

  public Zipfian(int keys, double exponent) {
    cumulative = new double[keys];
    Arrays.setAll(cumulative, i -> Math.pow(i + 1, -exponent));
    for (int i = 1; i < keys; i++) {
      cumulative[i] += cumulative[i - 1];
    }
  }

  /** A key from 0, the hottest, up to the number of keys. */
  public int next(RandomGenerator random) {
    int found =
        Arrays.binarySearch(cumulative, random.nextDouble(cumulative[cumulative.length - 1]));
    return found >= 0 ? found : -found - 1;
  }
}
