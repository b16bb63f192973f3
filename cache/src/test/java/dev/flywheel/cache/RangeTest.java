package dev.flywheel.cache;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.settings.IndexSettings;
import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What ranges answer without the backend, and what each kind of miss costs. */
@ExtendWith(NoErrorsLogged.class)
class RangeTest {
  @RegisterExtension static final Stores STORES = new Stores();

  private static final CacheOutcome HIT = CacheOutcome.HIT;
  private static final CacheOutcome MISS = CacheOutcome.MISS;

  private Feed feed = new Feed(STORES, Duration.ofSeconds(5));

  @Test
  void oneFillAnswersAnyQueryWithinItAndItsItems() {
    feed.load(20, i -> Feed.row("p", 2 * i, ",'v':{'N':'" + i + "'}"));
    assertThat(
            feed.read(
                feed.after(
                    "p",
                    9,
                    ",'ProjectionExpression':'v','FilterExpression':'attribute_exists(absent)'")))
        .isEqualTo(MISS);

    for (String more :
        List.of(
            "",
            ",'Limit':3",
            ",'ScanIndexForward':false,'Limit':13",
            ",'Select':'COUNT'",
            ",'ExclusiveStartKey':" + Feed.row("p", 21, ""))) {
      assertThat(feed.read(feed.after("p", 12, more))).as(more).isEqualTo(HIT);
    }
    assertThat(List.of(feed.read(feed.get("p", 10)), feed.read(feed.get("p", 11))))
        .containsOnly(HIT);
    assertThat(feed.calls()).containsExactly(Operation.QUERY);
    assertThat(List.of(feed.read(feed.get("p", 8)), feed.read(feed.after("p", 5, ""))))
        .containsOnly(MISS);
  }

  @Test
  void rowsThatAClientHadReadAfreshReplaceOlderItems() {
    feed.load(3, i -> Feed.scored(i, 1));
    feed.read(feed.get("p", 1));
    feed.backend.commit(feed.put(Feed.scored(1, 2)));
    feed.pass(Duration.ofSeconds(6));

    feed.read(Rig.controlled(feed.after("p", 0, ""), new CacheControl(0, false)));

    assertThat(feed.read(feed.get("p", 1))).isEqualTo(HIT);
  }

  @Test
  void pagesThatTouchAreWalkedAsOneInEitherDirection() {
    feed.load(10, i -> Feed.row("p", i, ""));
    feed.read(feed.after("p", -1, ",'Limit':4"));
    feed.read(feed.after("p", 3, ""));

    assertThat(feed.read(feed.after("p", -1, ",'ScanIndexForward':false"))).isEqualTo(HIT);
  }

  @Test
  void aFillAsksForNoMoreRowsThanTheClient() {
    feed.load(50, i -> Feed.row("p", i, ""));
    feed.read(feed.after("p", 10, ",'Limit':3,'ProjectionExpression':'sk'"));

    JsonNode fill = feed.backend.calls.get(0).json();
    assertThat(fill.path("Limit").asInt()).isEqualTo(3);
    assertThat(fill.has("ProjectionExpression")).isFalse();
  }

  @Test
  void aQueryThatMeetsHolesReadsJustThose() {
    feed.load(10, i -> Feed.row("p", i, ""));
    feed.read(feed.after("p", -1, ""));
    feed.send(feed.transactPut(Feed.row("p", 1, ",'v':{'N':'1'}")));
    feed.send(feed.transactPut(Feed.row("p", 20, "")));
    feed.calls();

    assertThat(feed.read(feed.after("p", -1, ""))).isEqualTo(CacheOutcome.PARTIAL);
    assertThat(feed.backend.calls.get(0).json().findValue("Keys")).hasSize(2);
    assertThat(feed.calls()).containsExactly(Operation.BATCH_GET_ITEM);
  }

  @Test
  void aHoleInACollectionThatIsBeingReadIsFilledAtOnce() {
    feed.load(10, i -> Feed.scored(i, i));
    feed.read(feed.top(3));
    feed.read(feed.top(3));
    feed.send(feed.transactPut(Feed.scored(1, 100)));

    assertThat(feed.read(feed.top(3))).isEqualTo(HIT);
  }

  @Test
  void aTransactionOnItemsOutsideAnIndexCostsItNothing() {
    feed.load(10, i -> Feed.scored(i, i));
    feed.read(feed.top(3));
    feed.read(feed.top(3));
    feed.calls();
    feed.send(feed.transactPut(Feed.row("order", 1, "")));

    assertThat(feed.read(feed.top(3))).isEqualTo(HIT);
    assertThat(feed.calls()).containsExactly(Operation.TRANSACT_WRITE_ITEMS);
  }

  @Test
  void ownWritesAreLaidOverALaggingIndexAndThenLastAWholeLifetime() {
    feed.load(10, i -> Feed.scored(i, i));
    feed.send(feed.delete(9));
    feed.send(feed.put(Feed.scored(8, -1)));
    feed.send(feed.transactPut(Feed.scored(20, 50)));

    assertThat(feed.read(feed.top(20))).isEqualTo(MISS);
    feed.pass(Duration.ofMinutes(4));
    assertThat(feed.read(feed.top(3))).isEqualTo(HIT);
  }

  @Test
  void pastTheRoomForRecentChangesAnIndexPageLivesASecond() {
    feed = new Feed(STORES, Duration.ofSeconds(5), table -> Rig.SETTINGS.withMaxBytes(1 << 20));
    feed.backend.faults =
        request -> request.operation() == Operation.PUT_ITEM ? Rig.ok("{}") : null;
    for (int i = 0; i < 3000; i++) {
      feed.send(
          feed.put(
              Feed.row(
                  "p",
                  i,
                  ",'g':{'S':'%s'},'score':{'N':'1'}".formatted(i < 2999 ? "other" : "all"))));
    }
    feed.send(feed.top(3));
    assertThat(feed.send(feed.top(3)).outcome()).isEqualTo(HIT);
    feed.pass(Duration.ofSeconds(1));

    assertThat(feed.send(feed.top(3)).outcome()).isEqualTo(MISS);
  }

  @Test
  void aPageEndsForItsSizeOnlyWhereTheBackendEndedIt() {
    feed.load(15, i -> Feed.row("p", i, ",'pad':{'S':'" + "x".repeat(100_000) + "'}"));
    assertThat(feed.read(feed.after("p", -1, ",'Select':'COUNT'"))).isEqualTo(MISS);
    assertThat(feed.read(feed.after("p", 10, ""))).isEqualTo(MISS);

    assertThat(feed.read(feed.after("p", -1, ""))).as("the same start").isEqualTo(HIT);
    assertThat(feed.read(feed.after("p", 7, ""))).as("well short of 1 MB").isEqualTo(HIT);
    assertThat(feed.read(feed.after("p", 1, ""))).as("another start").isEqualTo(MISS);
    feed.send(feed.delete(3));
    assertThat(feed.read(feed.after("p", -1, ""))).as("after a write").isEqualTo(MISS);
  }

  @Test
  void aRangeIsAsOldAsItsReadWhateverIsWrittenIntoIt() {
    Request query = feed.after("p", -1, "");
    feed.read(query);
    feed.pass(Duration.ofSeconds(100));
    feed.send(feed.put(Feed.row("p", 1, "")));

    assertThat(
            feed.read(
                Rig.controlled(query, new CacheControl(Duration.ofSeconds(101).toNanos(), false))))
        .isEqualTo(HIT);
    feed.pass(Duration.ofSeconds(200));
    assertThat(feed.read(query)).isEqualTo(MISS);
  }

  @Test
  void anItemInARangeLivesNoLongerThanItemsDo() {
    TableSettings settings =
        new TableSettings(Duration.ofSeconds(10), Duration.ofMinutes(5), false);
    feed = new Feed(STORES, Duration.ZERO, table -> Rig.SETTINGS.withTables(settings, Map.of()));
    feed.read(feed.after("p", -1, ""));
    for (int i = 0; i < 4; i++) {
      assertThat(feed.read(feed.get("p", 1))).isEqualTo(HIT);
    }
    feed.pass(Duration.ofSeconds(10));

    assertThat(feed.read(feed.get("p", 1))).isEqualTo(MISS);
  }

  @Test
  void aHotRangeIsRefreshedBeforeItExpires() {
    feed.load(5, i -> Feed.scored(i, i));
    feed.read(feed.top(3));
    for (int second = 0; second < 400; second++) {
      feed.pass(Duration.ofSeconds(1));
      assertThat(feed.read(feed.top(3))).isEqualTo(HIT);
    }

    assertThat(feed.calls()).hasSize(2);
  }

  @Test
  void oneHugePartitionNeitherPinsNorFlushesTheCache() {
    feed = new Feed(STORES, Duration.ZERO, table -> Rig.SETTINGS.withMaxBytes(1 << 20));
    feed.load(300, i -> Feed.row("p", i, ",'pad':{'S':'" + "x".repeat(10_000) + "'}"));
    Request small = feed.after("small", -1, "");
    feed.read(small);
    for (int from = -1; from < 300; from += 20) {
      feed.read(feed.after("p", from, ",'Limit':20"));
      for (int i = 0; i < 50; i++) {
        assertThat(feed.send(small).outcome()).isEqualTo(HIT);
      }
    }

    assertThat(feed.cache.admin().stats().bytes.total()).isBetween(700_000L, 1L << 20);
  }

  @ParameterizedTest(name = "refilled after it has expired: {0}")
  @ValueSource(booleans = {true, false})
  void whereOneMegabyteEndedAPageIsForgottenWhenItsRowsAreReadAgain(boolean expired) {
    TableSettings kept = TableSettings.DEFAULTS.withStaleIfError(Duration.ofHours(1));
    feed = new Feed(STORES, Duration.ZERO, table -> Rig.SETTINGS.withTables(kept, Map.of()));
    feed.load(6, i -> Feed.row("p", i + 1, ",'v':{'S':'" + "x".repeat(300_000) + "'}"));
    Request all = feed.after("p", 0, "");
    feed.read(all);
    assertThat(feed.read(all)).isEqualTo(CacheOutcome.HIT);

    IntStream.rangeClosed(1, 4).forEach(sk -> feed.backend.commit(feed.delete(sk)));
    feed.pass(Duration.ofMinutes(expired ? 6 : 0));
    feed.read(expired ? all : Rig.controlled(all, new CacheControl(0, false)));

    assertThat(feed.read(all)).isEqualTo(CacheOutcome.HIT);
  }

  @Test
  void anIndexCanHaveALifetimeOfItsOwnOrNone() {
    for (Duration ttl : List.of(Duration.ZERO, Duration.ofSeconds(10))) {
      TableSettings own =
          new TableSettings(
              Duration.ofMinutes(5),
              Duration.ofMinutes(5),
              false,
              Duration.ZERO,
              Map.of("byScore", new IndexSettings(ttl, false)));
      feed =
          new Feed(
              STORES,
              Duration.ZERO,
              table -> Rig.SETTINGS.withTables(TableSettings.DEFAULTS, Map.of(table, own)));
      feed.read(feed.top(1));
      feed.read(feed.after("p", 0, ""));
      assertThat(feed.read(feed.top(1))).isEqualTo(ttl.isZero() ? CacheOutcome.BYPASS : HIT);
      feed.pass(Duration.ofSeconds(10));

      assertThat(feed.read(feed.top(1))).isNotEqualTo(HIT);
      assertThat(feed.read(feed.after("p", 0, ""))).isEqualTo(HIT);
    }
  }

  @Test
  void theAuditFindsAndDiscardsAStaleRangeOfAnIndexThatIsBeingWritten() {
    feed = new Feed(STORES, Duration.ZERO, table -> CacheSettings.DEFAULTS);
    feed.load(5, i -> Feed.scored(i, i));
    for (int i = 0; i < 300; i++) {
      feed.send(feed.top(3));
    }
    feed.backend.commit(feed.delete(4));
    feed.pass(Duration.ofSeconds(1));
    assertThat(feed.send(feed.top(3)).outcome()).isEqualTo(HIT);
    feed.send(feed.put(Feed.row("another", 1, "")));

    assertThat(feed.read(feed.top(3))).isEqualTo(MISS);
    feed.pass(Duration.ofSeconds(1));
    assertThat(feed.cache.admin().tables().get(feed.table).stale.sum()).isEqualTo(1);
  }
}
