package dev.flywheel.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import java.time.Duration;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Fills are made only where they pay, and what is not filled still shows every write. */
@ExtendWith(NoErrorsLogged.class)
class CostTest {
  @RegisterExtension static final Stores STORES = new Stores();

  private final Feed feed = new Feed(STORES, Duration.ofSeconds(30));
  private int fresh;

  /** The read units of so many reads, against those that they cost without a cache. */
  private double cost(int reads, IntFunction<Request> read) {
    feed.backend.readUnits = 0;
    for (int i = 0; i < reads; i++) {
      feed.send(read.apply(i));
    }
    return feed.backend.readUnits / (0.5 * reads);
  }

  private Request cold() {
    return feed.get("cold", fresh++);
  }

  @Test
  void keysThatAreReadOnceOrTwiceCostLittleMoreThanNoCache() {
    cost(300, i -> cold());

    assertThat(cost(600, i -> cold())).isBetween(1.0, 1.1);
    assertThat(cost(1200, i -> i % 6 == 5 ? feed.get("cold", fresh - 1) : cold())).isLessThan(1.1);
  }

  @Test
  void soDoQueriesAndBatches() {
    IntFunction<Request> query =
        i -> feed.after("cold" + fresh++, 0, ",'ReturnConsumedCapacity':'TOTAL'");
    IntFunction<Request> batch =
        i ->
            Rig.request(
                Operation.BATCH_GET_ITEM,
                "{'ReturnConsumedCapacity':'TOTAL','RequestItems':{'%s':{'Keys':[%s,%s]}}}"
                    .formatted(feed.table, Feed.row("a", fresh++, ""), Feed.row("b", fresh, "")));
    cost(100, query);
    cost(100, batch);

    assertThat(cost(500, query)).isBetween(1.0, 1.1);
    assertThat(cost(500, batch) / 2).isBetween(1.0, 1.1);
  }

  @Test
  void coldTrafficThatTurnsHotIsSoonCachedAgain() {
    cost(300, i -> cold());
    cost(300, i -> feed.get("hot", i % 20));

    assertThat(cost(100, i -> feed.get("hot", i % 20))).isZero();
  }

  @Test
  void hotKeysDoNotPayForFillingColdOnes() {
    IntFunction<Request> half = i -> i % 2 == 0 ? feed.get("hot", i % 20) : cold();
    cost(1000, half);

    assertThat(cost(1000, half)).isBetween(0.5, 0.55);
  }

  @Test
  void whatWasWrittenInTheLastMinuteIsReadConsistentlyAllTheSame() {
    cost(300, i -> cold());
    for (int i = 0; i < 10; i++) {
      feed.send(feed.transactPut(Feed.row("written" + i, 1, "")));
      feed.read(feed.get("written" + i, 1));
      feed.read(feed.after("written" + i, 0, ""));
    }
  }

  @Test
  void aReadThatIsNotFilledStillRetiresTheEntryThatItFoundTooOld() {
    Request get = feed.get("p", 1);
    feed.read(get);
    cost(300, i -> cold());
    feed.load(1, i -> Feed.row("p", 1, ""));
    for (int i = 0; i < 3; i++) {
      feed.read(Rig.controlled(get, new CacheControl(0, false)));
      feed.read(get);
    }
  }

  @Test
  void noStoreCostsWhatTheClientsReadDoesAndKeepsNothing() {
    Request get = feed.get("p", 1);
    Request noStore = Rig.controlled(get, new CacheControl(0, true));

    assertThat(cost(1, i -> noStore)).isEqualTo(1);
    assertThat(feed.read(get)).isEqualTo(CacheOutcome.MISS);
    feed.send(feed.put(Feed.row("p", 1, "")));
    assertThat(feed.read(noStore)).as("still shows a write").isEqualTo(CacheOutcome.BYPASS);
  }
}
