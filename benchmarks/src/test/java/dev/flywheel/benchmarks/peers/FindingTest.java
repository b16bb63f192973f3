package dev.flywheel.benchmarks.peers;

import static dev.flywheel.benchmarks.peers.Quantity.RATE;
import static dev.flywheel.benchmarks.peers.Quantity.SERVER_BUSY;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class FindingTest {
  @Test
  void setsTheRatioOfMediansBesideItsTargetAndNamesAnIdleServer() {
    Row fast = row("fast", 60, 900, 140, 100);
    Row slow = row("slow", 99, 90, 110);
    Ratio ratio = Ratio.atLeast("fast / slow", fast.over(slow, RATE), 1.5);

    assertThat(new Finding("Title", RATE, List.of(fast, slow), List.of(ratio)).toText())
        .containsPattern("fast / slow +1.40 x +target at least 1.5 +MISSED")
        .contains("The client was the limit for fast")
        .doesNotContain("limit for slow");
  }

  @Test
  void aNegativeOverheadMeetsNoTarget() {
    assertThat(Ratio.atMost("added", -0.5, 2).met()).isFalse();
  }

  @Test
  void theLruKeepsWhatWasUsedLast() {
    Lru lru = new Lru(2);

    assertThat(List.of(1, 2, 1, 3, 1, 2).stream().map(lru::touch))
        .containsExactly(false, false, true, false, true, false);
  }

  private static Row row(String name, double busy, double... rates) {
    return new Row(
        name,
        DoubleStream.of(rates).mapToObj(rate -> Map.of(RATE, rate, SERVER_BUSY, busy)).toList());
  }
}
