package dev.flywheel.benchmarks.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class GaugeTest {
  @Test
  void aSteadyClimbIsGrowth() {
    assertThat(grew(30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41)).isTrue();
  }

  @Test
  void warmingUpAndOneSpikeAreNot() {
    assertThat(grew(5, 12, 20, 28, 30, 31, 30, 30, 31, 55, 30, 31)).isFalse();
  }

  private static boolean grew(double... megabytes) {
    return Gauge.LIVE_HEAP.grew(DoubleStream.of(megabytes).boxed().toList());
  }
}
