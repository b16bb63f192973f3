package dev.flywheel.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import java.time.Duration;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A fill costs what the client's own read would, unless it must show a write. */
@ExtendWith(NoErrorsLogged.class)
class CostTest {
  @RegisterExtension static final Stores STORES = new Stores();

  private Feed feed = new Feed(STORES, Duration.ofSeconds(30));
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

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void keysThatAreReadOnceCostWhatTheyDoWithNoCacheFromTheFirst(int staleHours) {
    TableSettings stale = TableSettings.DEFAULTS.withStaleIfError(Duration.ofHours(staleHours));
    feed =
        new Feed(STORES, Duration.ofSeconds(30), table -> Rig.SETTINGS.withTables(stale, Map.of()));

    assertThat(cost(300, i -> cold())).isEqualTo(1);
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
    assertThat(cost(100, query)).isEqualTo(1);
    assertThat(cost(100, batch) / 2).isEqualTo(1);
  }

  @Test
  void afterAnyColdTrafficAKeyHitsOnItsSecondRead() {
    cost(300, i -> cold());

    assertThat(cost(40, i -> feed.get("hot", i % 20))).isEqualTo(0.5);
  }

  @Test
  void whatWasWrittenInTheLastMinuteIsReadConsistently() {
    for (int i = 0; i < 10; i++) {
      feed.send(feed.transactPut(Feed.row("written" + i, 1, "")));
      feed.read(feed.get("written" + i, 1));
      feed.read(feed.after("written" + i, 0, ""));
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
