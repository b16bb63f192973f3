package dev.flywheel.tools.check;

import static dev.flywheel.tools.check.History.Outcome.ACKNOWLEDGED;
import static dev.flywheel.tools.check.History.Outcome.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.tools.check.History.Outcome;
import dev.flywheel.tools.check.History.Span;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class JudgeTest {
  private static final Write.State INDEXED = new Write.State(true, 0, 0, 0, 0, 0);

  private final Run run = new Run(List.of(), new CheckSettings(), null);
  private final long start = System.nanoTime();

  @Test
  void aRowIsNewWhileAnIndexMayStillShowItsOldPlace() {
    write(INDEXED, 1, ACKNOWLEDGED);

    assertThat(isNewAt(5)).isTrue();
    assertThat(isNewAt(20)).isFalse();
  }

  @Test
  void anOldWriteOfUnknownOutcomeDoesNotHideALaterOneToTheSamePlace() {
    write(Write.State.DELETED, 1, UNKNOWN);
    write(INDEXED, 100, ACKNOWLEDGED);
    assertThat(isNewAt(150)).isFalse();

    write(Write.State.DELETED, 200, UNKNOWN);
    assertThat(isNewAt(201)).isTrue();
  }

  private void write(Write.State state, int second, Outcome outcome) {
    History history = run.histories.get(0);
    history.end(history.begin(state, 0, at(second)), outcome, at(second));
  }

  private boolean isNewAt(int second) {
    return new Judge(run, new Span(at(second), at(second), endpoint -> 0)).isNew(0, View.GLOBAL);
  }

  private long at(int second) {
    return start + TimeUnit.SECONDS.toNanos(second);
  }
}
