package dev.flywheel.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StolenTimeTest {
  @Test
  void guestsTimeIsNotCountedTwice() {
    StolenTime before = StolenTime.parse("cpu  100 0 50 800 0 0 40 10 7 0");
    StolenTime after = StolenTime.parse("cpu  200 0 90 800 0 0 50 60 90 0");

    assertThat(after.shareSince(before)).isEqualTo(0.25);
  }
}
