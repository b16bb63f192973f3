package dev.flywheel.proxy.follow;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.proxy.follow.FakeStream.Call;
import dev.flywheel.proxy.follow.FakeStream.Filter;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Shards that are listed late, one by one, or among thousands. */
class ShardDiscoveryTest extends FollowerTestBase {
  private int shards;

  @Test
  void theFirstListingHasAClosedShardWhoseChildComesLater() {
    String parent = open(null);
    open(null);
    stream.close(parent);
    follow();
    stream.pass(SECOND);

    assertThat(staleAfterWriting(open(parent), "late")).isLessThan(SECOND);
  }

  @Test
  void theFirstListingHasOneChildOfTwo() {
    String parent = open(null);
    stream.close(parent);
    open(parent);
    follow();
    stream.pass(SECOND);

    assertThat(staleAfterWriting(open(parent), "late")).isLessThan(SECOND);
  }

  @Test
  void aStreamThatIsBeingEnabledListsItsShardsOneByOne() {
    stream.status = "ENABLING";
    open(null);
    follower.tableSeen(table("orders", "stream"));
    stream.pass(ofSeconds(5));
    stream.status = "ENABLED";

    assertThat(staleAfterWriting(open(null), "late")).isLessThan(ofSeconds(11));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 25})
  void aSplitsSecondChildIsListedSecondsAfterTheFirst(int seconds) {
    String parent = open(null);
    follow();
    stream.close(parent);
    assertThat(staleAfterWriting(open(parent), "first")).isLessThan(SECOND);
    stream.pass(ofSeconds(seconds));

    assertThat(staleAfterWriting(open(parent), "second")).isLessThan(SECOND);
    assertThat(heard).containsExactly("second");
  }

  @Test
  void aChildsEmptyPagesCountAsLag() {
    String parent = open(null);
    follow();
    stream.emptyPages = 60;
    stream.close(parent);
    String child = open(parent);

    assertThat(staleAfterWriting(child, "behind them")).isLessThan(ofSeconds(13));
    assertThat(lag()).isLessThan(SECOND);
    assertThat(
            stream.mostInASecond(
                call -> call.request().path("ShardIterator").asText().startsWith(child)))
        .isLessThanOrEqualTo(5);
  }

  @Test
  void aRolloverOnAnIdleTableInvalidatesNothingAndEndsInQuiet() {
    String parent = open(null);
    follow();
    stream.close(parent);
    open(parent);

    assertThat(heardIn(ofSeconds(35))).isEmpty();
    assertThat(lag()).isLessThan(SECOND);
    heardIn(ofSeconds(60));
    assertThat(stream.calls).filteredOn(ShardDiscoveryTest::lists).hasSize(2);
  }

  /** The times fall both within the routine listings and between them. */
  @Test
  void aRolloverAmongThousandsIsFoundWithinASecond() {
    String last = history(2100);
    follow();
    for (int i = 0; i < 20; i++) {
      stream.close(last);
      last = open(last);
      assertThat(staleAfterWriting(last, "rolled over")).isLessThan(SECOND);
      stream.pass(ofSeconds(11));
    }
    assertThat(stream.mostInASecond(ShardDiscoveryTest::lists)).isLessThanOrEqualTo(5);
  }

  @ParameterizedTest
  @EnumSource(names = {"IGNORED", "REFUSED"})
  void withoutShardFilterTheWholeListIsReadAndTheLagShowsIt(Filter filter) {
    stream.filter = filter;
    String last = history(2100);
    follow();
    stream.pass(ofSeconds(45));
    stream.close(last);

    assertThat(staleAfterWriting(open(last), "first")).isLessThan(ofSeconds(10));
    assertThat(staleAfterWriting(open(last), "second")).isLessThan(ofSeconds(10));
    assertThat(stream.calls).filteredOn(call -> call.request().has("ShardFilter")).hasSize(1);
  }

  @Test
  void aThrottledListingBacksOffAndCountsAsLag() {
    String parent = open(null);
    follow();
    stream.close(parent);
    staleAfterWriting(open(parent), "first");
    stream.listingFailure = ErrorType.LIMIT_EXCEEDED;
    stream.later(ofSeconds(40), () -> stream.listingFailure = null);
    stream.calls.clear();

    assertThat(staleAfterWriting(open(parent), "second")).isGreaterThan(ofSeconds(39));
    assertThat(stream.calls).filteredOn(ShardDiscoveryTest::lists).hasSizeLessThan(15);
  }

  @Test
  void aThrottledCallIsNoRefusalOfShardFilter() {
    String last = history(2100);
    follow();
    stream.pass(ofSeconds(45));
    stream.close(last);
    stream.listingFailure = ErrorType.LIMIT_EXCEEDED;
    stream.pass(ofMillis(500));
    stream.listingFailure = null;

    assertThat(staleAfterWriting(open(last), "rolled over")).isLessThan(ofSeconds(2));
  }

  @Test
  void manyStreamsShareOneAllowanceForAskingAgain() {
    history(2);
    follower = new StreamFollower(stream, this, table -> true, stream, Leases.ALONE);
    for (int i = 0; i < 50; i++) {
      follower.tableSeen(table("table" + i, "stream" + i));
    }
    stream.pass(SECOND);

    heardIn(ofSeconds(25));
    assertThat(stream.mostInASecond(ShardDiscoveryTest::lists)).isBetween(1, 5);
    stream.pass(ofSeconds(30));
    assertThat(follower.status().values()).allMatch(status -> status.lag().compareTo(SECOND) < 0);
  }

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("follow.seeds", 20));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyRecordArrivesWithinASecondOrTheLagShowsIt(long seed) {
    Random random = new Random(seed);
    stream.filter = List.of(Filter.values()).get(random.nextInt(Filter.values().length));
    stream.shardsPerPage = 1 + random.nextInt(20);
    List<String> open = new ArrayList<>(List.of(history(1 + random.nextInt(30)), open(null)));
    follow();
    for (int round = 0; round < 8; round++) {
      stream.emptyPages = random.nextBoolean() ? 0 : random.nextInt(40);
      String parent = open.remove(random.nextInt(open.size()));
      stream.close(parent);
      for (int children = 1 + random.nextInt(2); children > 0; children--) {
        stream.pass(ofMillis(random.nextInt(5000)));
        open.add(open(parent));
        staleAfterWriting(open.get(open.size() - 1), "in a new shard");
        staleAfterWriting(open.get(random.nextInt(open.size())), "in any shard");
      }
    }
    stream.pass(ofSeconds(60));
    assertThat(lag()).isLessThan(SECOND);
    assertThat(stream.mostInASecond(ShardDiscoveryTest::lists)).isLessThanOrEqualTo(5);
  }

  private static boolean lists(Call call) {
    return call.operation() == Operation.DESCRIBE_STREAM;
  }

  private String open(String parent) {
    String id = "%05d".formatted(shards++);
    stream.open(id, parent);
    return id;
  }

  /** Rolls a shard over until there are this many, and returns the one that is open. */
  private String history(int count) {
    String last = open(null);
    for (int i = 1; i < count; i++) {
      stream.close(last);
      last = open(last);
    }
    return last;
  }
}
