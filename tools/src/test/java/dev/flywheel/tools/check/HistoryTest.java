package dev.flywheel.tools.check;

import static dev.flywheel.tools.check.History.Outcome.ACKNOWLEDGED;
import static dev.flywheel.tools.check.History.Outcome.REFUSED;
import static dev.flywheel.tools.check.History.Outcome.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.tools.check.History.Outcome;
import dev.flywheel.tools.check.History.Verdict;
import org.junit.jupiter.api.Test;

class HistoryTest {
  private static final Write.State PRESENT = new Write.State(true, 0, 0);
  private static final long LATE_WINDOW = 100;

  private final History history = new History(0, LATE_WINDOW, 0);

  @Test
  void aReadThatOverlapsAWriteMaySeeEitherSide() {
    write(10, 20, ACKNOWLEDGED);
    write(30, 40, ACKNOWLEDGED);

    assertThat(sees(1, 35)).isEqualTo(Verdict.FRESH);
    assertThat(sees(2, 35)).isEqualTo(Verdict.FRESH);
  }

  @Test
  void stalenessRunsFromTheFirstAcknowledgementThatWasMissed() {
    write(10, 20, ACKNOWLEDGED);
    write(30, 40, ACKNOWLEDGED);
    write(50, 60, ACKNOWLEDGED);

    assertThat(sees(1, 70)).isEqualTo(new Verdict(30, true));
    assertThat(history.judge(write -> write.version() == 1, 70, 71, endpoint -> 30))
        .isEqualTo(new Verdict(30, false));
  }

  @Test
  void anAllowanceBelongsToTheEndpointOfTheMissedWrite() {
    history.end(history.begin(PRESENT, 1, 10), ACKNOWLEDGED, 20);
    assertThat(history.judge(write -> write.version() == 0, 25, 26, endpoint -> endpoint * 1000L))
        .isEqualTo(new Verdict(5, false));

    write(30, 40, ACKNOWLEDGED);
    assertThat(history.judge(write -> write.version() == 0, 45, 46, endpoint -> endpoint * 1000L))
        .isEqualTo(new Verdict(25, true));
  }

  @Test
  void aWriteOfUnknownOutcomeMayLandLateOrNever() {
    write(10, 20, ACKNOWLEDGED);
    write(30, 40, UNKNOWN);
    assertThat(sees(1, 45)).isEqualTo(Verdict.FRESH);

    write(50, 60, ACKNOWLEDGED);
    assertThat(sees(2, 1000)).isEqualTo(Verdict.FRESH);

    write(40 + LATE_WINDOW, 150, ACKNOWLEDGED);
    assertThat(sees(2, 1000)).isEqualTo(new Verdict(850, true));
  }

  @Test
  void refusedAndFutureWritesExplainNothing() {
    write(10, 20, REFUSED);
    write(30, 40, ACKNOWLEDGED);

    assertThat(sees(1, 25)).isNull();
    assertThat(sees(2, 25)).isNull();
    assertThat(sees(0, 25)).isEqualTo(Verdict.FRESH);
  }

  private void write(long sent, long ended, Outcome outcome) {
    history.end(history.begin(PRESENT, 0, sent), outcome, ended);
  }

  private Verdict sees(int version, long at) {
    return history.judge(write -> write.version() == version, at, at + 1, endpoint -> 0);
  }
}
