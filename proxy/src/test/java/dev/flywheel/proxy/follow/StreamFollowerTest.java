package dev.flywheel.proxy.follow;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.error.ErrorType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StreamFollowerTest extends FollowerTestBase {
  @BeforeEach
  void startsAtTheEndAndInvalidatesTheTableOnce() {
    stream.open("0", null);
    stream.write("0", "history");
    stream.close("0");
    stream.open("1", "0");
    stream.open("2", "0");
    stream.write("1", "history");
    follower.tableSeen(table("orders", "stream"));

    assertThat(heardIn(ofSeconds(1))).containsExactly(INVALIDATE);
  }

  @Test
  void recordsArriveWithinAPollAndPollsAreGentle() {
    stream.write("1", "a");
    stream.write("2", "b");
    assertThat(heardIn(ofMillis(250))).containsExactly("a", "b");

    assertThat(heardIn(ofSeconds(10))).isEmpty();
    assertThat(stream.calls)
        .map(FakeStream.Call::operation)
        .containsOnly(Operation.GET_RECORDS)
        .hasSize(2 * 4 * 10);
  }

  @Test
  void aSplitAndARolloverLoseNothing() {
    stream.write("1", "last of the parent");
    stream.close("1");
    stream.open("3", "1");
    stream.open("4", "1");
    stream.write("3", "left");
    stream.write("4", "right");
    stream.close("4");
    stream.open("5", "4");
    stream.write("5", "rolled over");

    assertThat(heardIn(SECOND))
        .containsExactlyInAnyOrder("last of the parent", "left", "right", "rolled over");
  }

  @Test
  void aChildThatIsListedLateIsFoundAndCountsAsLagUntilThen() {
    stream.close("1");
    stream.pass(ofSeconds(3));
    assertThat(lag()).isGreaterThan(ofSeconds(2));

    stream.open("3", "1");
    stream.write("3", "late");
    assertThat(heardIn(ofSeconds(10))).containsExactly("late");
    assertThat(lag()).isLessThan(ofSeconds(1));
  }

  @Test
  void aLimitedFollowerBacksOffReportsItsLagAndResumesWhereItWas() {
    stream.failure = ErrorType.LIMIT_EXCEEDED;
    stream.write("1", "meanwhile");
    assertThat(heardIn(ofSeconds(20))).isEmpty();
    assertThat(stream.calls).hasSizeLessThan(20);
    assertThat(lag()).isGreaterThanOrEqualTo(ofSeconds(20));

    stream.failure = null;
    assertThat(heardIn(ofSeconds(11))).containsExactly("meanwhile");
    stream.pass(ofSeconds(10));
    assertThat(lag()).isLessThan(ofSeconds(1));
  }

  @Test
  void afterAFailureOneEmptyPageDoesNotEndTheLag() {
    stream.failure = ErrorType.INTERNAL_SERVER_ERROR;
    stream.pass(ofSeconds(20));
    stream.failure = null;
    stream.calls.clear();
    while (stream.calls.size() < 2) {
      stream.pass(ofMillis(10));
    }
    assertThat(lag()).isGreaterThan(ofSeconds(15));
    assertThat(heardIn(ofSeconds(20))).isEmpty();
    assertThat(lag()).isLessThan(SECOND);
  }

  @Test
  void aLongBacklogIsSkippedButOnlyOnceTheStreamCanBeRead() {
    stream.failure = ErrorType.LIMIT_EXCEEDED;
    assertThat(heardIn(ofMinutes(5))).isEmpty();
    assertThat(lag()).isGreaterThanOrEqualTo(ofMinutes(5));

    stream.failure = null;
    assertThat(heardIn(ofSeconds(11))).containsOnly(INVALIDATE);
    assertThat(lag()).isLessThan(SECOND);
  }

  @ParameterizedTest
  @EnumSource(names = {"EXPIRED_ITERATOR", "TRIMMED_DATA_ACCESS", "VALIDATION"})
  void aRefusedIteratorIsAGap(ErrorType refusal) {
    stream.emptyPages = 60;
    stream.write("1", "seen");
    stream.write("2", "seen");
    stream.pass(SECOND);
    interrupt(refusal);

    assertThat(heardIn(ofMillis(750))).containsOnly(INVALIDATE);
    assertThat(staleAfterWriting("1", "later")).isLessThan(SECOND);
  }

  @Test
  void aStreamRestoredFromAnOlderCopyIsAGapThoughNewWritesPassTheOldPosition() {
    staleAfterWriting("2", "lost in the restore");
    stream.restore("2");
    assertThat(heardIn(ofMillis(250))).isEmpty();
    stream.write("2", "first");
    stream.write("2", "second");

    assertThat(heardIn(ofMillis(750))).contains(INVALIDATE);
  }

  @Test
  void aRestoreThatUndoesASplitOpensTheParentAgain() {
    stream.restore("0");
    assertThat(heardIn(ofSeconds(3))).containsOnly(INVALIDATE);

    assertThat(staleAfterWriting("0", "later")).isLessThan(SECOND);
    assertThat(lag()).isLessThan(SECOND);
  }

  @Test
  void aShardThatWasNotFoundOnceIsReadAgain() {
    interrupt(ErrorType.RESOURCE_NOT_FOUND);
    assertThat(heardIn(ofSeconds(5))).containsOnly(INVALIDATE);

    stream.write("1", "later");
    assertThat(heardIn(ofMillis(250))).containsExactly("later");
    assertThat(lag()).isLessThan(ofSeconds(1));
  }

  private void interrupt(ErrorType error) {
    stream.failure = error;
    stream.write("1", "meanwhile");
    stream.pass(ofMillis(250));
    stream.failure = null;
  }

  @Test
  void aNewStreamStartsAfreshAndOtherTablesAreLeftAlone() {
    follower.tableSeen(table("orders", "another stream"));
    assertThat(heardIn(ofSeconds(1))).containsExactly(INVALIDATE);

    follower.tableSeen(table("orders", null));
    follower.tableSeen(table("unselected", "stream"));
    heardIn(ofSeconds(60));
    assertThat(stream.calls).isEmpty();
    assertThat(follower.status().values())
        .extracting(StreamFollower.Status::state)
        .containsExactly(StreamFollower.State.NO_STREAM, StreamFollower.State.NOT_SELECTED);
  }
}
