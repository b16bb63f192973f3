package dev.flywheel.tools.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ZipfianTest {
  @Test
  void popularityFallsWithRank() {
    Zipfian keys = new Zipfian(100);
    SplittableRandom random = new SplittableRandom(1);
    int[] draws = new int[100];
    for (int i = 0; i < 200_000; i++) {
      draws[keys.next(random)]++;
    }

    assertThat((double) draws[0] / draws[9]).isCloseTo(Math.pow(10, 0.99), withinPercentage(5));
    assertThat(draws).doesNotContain(0);
  }
}
