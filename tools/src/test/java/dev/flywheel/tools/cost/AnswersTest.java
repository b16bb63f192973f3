package dev.flywheel.tools.cost;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.OptionalInt;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;

class AnswersTest {
  @Test
  void hitsHaveRecoveredOnceTheLatestHundredHoldAtMostNineMisses() {
    assertThat(recoveredAfter(read -> true)).hasValue(100);
    assertThat(recoveredAfter(read -> read >= 20)).hasValue(111);
  }

  @Test
  void aRelapseCounts() {
    assertThat(recoveredAfter(read -> read < 500 || read >= 520)).hasValue(611);
    assertThat(recoveredAfter(read -> read < 990)).isEmpty();
    assertThat(recoveredAfter(read -> read % 10 != 0)).isEmpty();
  }

  private static OptionalInt recoveredAfter(IntPredicate hits) {
    Answers answers = new Answers();
    for (int read = 0; read < 1000; read++) {
      answers.add(read, new Answer(hits.test(read), 0, 0));
    }
    return answers.recoveredAfter();
  }
}
