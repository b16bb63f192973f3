package dev.flywheel.tools.check;

import static dev.flywheel.tools.check.History.Outcome.ACKNOWLEDGED;
import static dev.flywheel.tools.check.History.Outcome.REFUSED;
import static dev.flywheel.tools.check.History.Outcome.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.tools.check.History.Outcome;
import dev.flywheel.tools.check.History.Span;
import dev.flywheel.tools.check.History.Verdict;
import org.junit.jupiter.api.Test;

class HistoryTest {
  private static final Write.State PRESENT = new Write.State(true, 0, 0, 0, 0, 0);
  private static final long LATE_WINDOW = 100;
  private static final long KEPT = 2000;

  private final History history = new History(0, LATE_WINDOW, KEPT, 0);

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
    assertThat(history.judge(write -> write.version() == 1, new Span(70, 71, endpoint -> 30)))
        .isEqualTo(new Verdict(30, false));
  }

  @Test
  void anAllowanceBelongsToTheEndpointOfTheMissedWrite() {
    history.end(history.begin(PRESENT, 1, 10), ACKNOWLEDGED, 20);
    assertThat(
            history.judge(
                write -> write.version() == 0, new Span(25, 26, endpoint -> endpoint * 1000L)))
        .isEqualTo(new Verdict(5, false));

    write(30, 40, ACKNOWLEDGED);
    assertThat(
            history.judge(
                write -> write.version() == 0, new Span(45, 46, endpoint -> endpoint * 1000L)))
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

  @Test
  void onlyWritesThatWereOverwrittenLongAgoAreForgotten() {
    int writes = 100_000;
    for (int version = 1; version <= writes; version++) {
      write(10L * version, 10L * version + 5, version % 7 == 0 ? UNKNOWN : ACKNOWLEDGED);
    }

    int mustBeKept = (int) (KEPT / 10);
    assertThat(history.find(writes - mustBeKept)).isNotNull();
    assertThat(history.isForgotten(writes - 2 * mustBeKept)).isTrue();
    assertThat(sees(writes, 10L * writes + 6)).isEqualTo(Verdict.FRESH);
  }

  @Test
  void theLastAcknowledgedWriteAndAnUncertainOneAreNeverForgotten() {
    write(10, 20, ACKNOWLEDGED);
    write(30, 40, UNKNOWN);
    for (int i = 1; i <= 200; i++) {
      write(KEPT * i, KEPT * i + 1, REFUSED);
    }

    assertThat(sees(1, KEPT * 201)).isEqualTo(Verdict.FRESH);
    assertThat(sees(2, KEPT * 201)).isEqualTo(Verdict.FRESH);
  }

  private void write(long sent, long ended, Outcome outcome) {
    history.end(history.begin(PRESENT, 0, sent), outcome, ended);
  }

  private Verdict sees(int version, long at) {
    return history.judge(write -> write.version() == version, new Span(at, at + 1, endpoint -> 0));
  }
}
