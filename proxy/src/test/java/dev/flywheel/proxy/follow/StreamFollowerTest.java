package dev.flywheel.proxy.follow;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.error.ErrorType;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StreamFollowerTest extends FollowerTestBase {
  private final StreamFollower follower =
      new StreamFollower(stream, this, "orders"::equals, stream, Leases.ALONE);

  private List<String> heardIn(Duration time) {
    heard.clear();
    stream.calls.clear();
    stream.pass(time);
    return heard;
  }

  private Duration lag() {
    return follower.status().get("orders").lag();
  }

  @BeforeEach
  void startsAtTheEndAndKillsTheTableOnce() {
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
    assertThat(stream.calls).containsOnly(Operation.GET_RECORDS).hasSize(2 * 4 * 10);
  }

  /** Listing six shards, one a page, takes over a second. */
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

    assertThat(heardIn(ofMillis(1600)))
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
    assertThat(lag()).isLessThan(ofSeconds(1));
  }

  @Test
  void anExpiredIteratorResumesAfterTheLastRecord() {
    stream.write("1", "seen");
    stream.write("2", "seen");
    stream.pass(ofSeconds(1));
    interrupt(ErrorType.EXPIRED_ITERATOR);

    assertThat(heardIn(ofSeconds(2))).containsExactly("meanwhile");
  }

  @Test
  void withNoRecordToResumeFromItIsAGap() {
    interrupt(ErrorType.EXPIRED_ITERATOR);
    assertThat(heardIn(ofSeconds(2))).containsOnly(INVALIDATE);
  }

  @Test
  void trimmedRecordsAreAGap() {
    stream.write("1", "seen");
    stream.write("2", "seen");
    stream.pass(ofSeconds(1));
    interrupt(ErrorType.TRIMMED_DATA_ACCESS);

    assertThat(heardIn(ofSeconds(2))).containsOnly(INVALIDATE);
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
