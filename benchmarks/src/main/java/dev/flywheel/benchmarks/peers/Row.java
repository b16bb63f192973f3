package dev.flywheel.benchmarks.peers;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * What one contender reached, round by round.
 *
 * @param warm whether its servers had finished compiling
 */
record Row(String name, List<Map<Quantity, Double>> rounds, boolean warm) {
  Row(String name, List<Map<Quantity, Double>> rounds) {
    this(name, rounds, true);
  }

  boolean has(Quantity quantity) {
    return rounds.get(0).containsKey(quantity);
  }

  double[] values(Quantity quantity) {
    return rounds.stream().mapToDouble(round -> round.getOrDefault(quantity, Double.NaN)).toArray();
  }

  double median(Quantity quantity) {
    double[] sorted = Arrays.stream(values(quantity)).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  double over(Row other, Quantity quantity) {
    return median(quantity) / other.median(quantity);
  }
}
