package dev.flywheel.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pages of a lagging index: what is laid over them, what is left to it, and what they cost. */
@ExtendWith(NoErrorsLogged.class)
class IndexPageTest {
  @RegisterExtension static final Stores STORES = new Stores();

  private static final int BURST = 20_000;
  private static final Duration SECOND = Duration.ofSeconds(1);

  private Feed feed = new Feed(STORES, Duration.ofSeconds(2));

  @ParameterizedTest(name = "in transactions: {0}, tied: {1}")
  @CsvSource({"false, true", "true, true", "false, false", "true, false"})
  void afterABurstAQueryMakesTwoCallsAtMost(boolean inTransactions, boolean tied) {
    feed.load(20, i -> Feed.scored(i, tied ? 1 : i));
    feed.read(feed.top(10));
    feed.backend.faults = request -> request.operation().effect().onlyReads() ? null : Rig.ok("{}");
    for (int sk = 100; sk < 100 + BURST; sk++) {
      String row = Feed.scored(sk, tied ? 1 : sk);
      feed.send(inTransactions ? feed.transactPut(row) : feed.put(row));
    }
    feed.calls();

    Reply page = feed.send(query(false, ",'Limit':10"));

    boolean laidOver = !tied && !inTransactions;
    assertThat(sortKeys(page)).hasSize(10).startsWith(laidOver ? 99 + BURST : 19);
    assertThat(feed.calls()).hasSizeLessThanOrEqualTo(2);
    assertThat(page.detail()).isEqualTo(inTransactions && !tied ? Reply.MAY_LACK_WRITES : "");

    feed.pass(SECOND);
    Request afresh = Rig.controlled(feed.top(10), new CacheControl(SECOND.toNanos(), false));
    assertThat(sortKeys(feed.send(afresh))).hasSize(10);
    assertThat(feed.calls()).hasSizeLessThanOrEqualTo(2);
  }

  @Test
  void aNewRowThatIsTiedWithThePagesLastIsLeftToTheIndexAndThePageLivesASecond() {
    feed.load(10, i -> Feed.scored(2 * i, 7));
    feed.send(feed.put(Feed.scored(17, 7)));
    feed.calls();

    assertThat(sortKeys(feed.send(feed.top(3)))).containsExactly(18, 16, 14);
    assertThat(feed.send(feed.top(3)).outcome()).isEqualTo(CacheOutcome.HIT);
    assertThat(feed.calls()).containsExactly(Operation.QUERY);

    feed.pass(Duration.ofSeconds(2));
    assertThat(sortKeys(feed.send(feed.top(3)))).containsExactly(18, 17, 16);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNewRowGoesLastInAWholeGroupUntilTheIndexShowsItsPlace(boolean forward) {
    feed.backend.queries = new HashedQueries(feed.schema, 3);
    feed.load(7, i -> Feed.scored(i, 1));
    Request all = query(forward, "");
    List<Integer> before = sortKeys(feed.send(all));
    feed.send(feed.put(Feed.scored(7, 1)));

    for (int i = 0; i < 2; i++) {
      assertThat(sortKeys(feed.send(all))).startsWith(before.toArray(Integer[]::new)).endsWith(7);
    }
    feed.pass(Duration.ofSeconds(2));
    List<Integer> shown = sortKeys(feed.backend.truth(all));
    assertThat(shown.get(7)).as("the backend's last").isNotEqualTo(7);
    assertThat(sortKeys(feed.send(all))).isEqualTo(shown);
    assertThat(feed.read(all)).isEqualTo(CacheOutcome.HIT);
  }

  @Test
  void pagesThatEachLackANewTiedRowDoNotAddUpToAWholeGroup() {
    feed.load(4, i -> Feed.scored(i, 1));
    feed.send(feed.put(Feed.scored(9, 1)));
    Reply first = feed.send(query(true, ",'Limit':2"));
    feed.send(query(true, ",'ExclusiveStartKey':" + first.json().get("LastEvaluatedKey")));

    assertThat(sortKeys(feed.send(query(true, "")))).containsExactly(0, 1, 2, 3, 9);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aNewRowAtThePagesEndIsNotOverlookedWhenAnotherThereMovesAway(int moved) {
    feed.load(3, i -> Feed.scored(2 * i, 1));
    feed.send(feed.put(Feed.scored(1, 1)));
    feed.send(feed.put(Feed.scored(3, 1)));
    feed.send(
        Rig.request(
            Operation.TRANSACT_WRITE_ITEMS,
            "{'TransactItems':[{'Update':" + update(moved, "score", 9) + "}]}"));
    Request firstThree = query(true, ",'Limit':3");
    feed.send(firstThree);

    feed.pass(Duration.ofSeconds(3));
    assertThat(sortKeys(feed.send(firstThree))).contains(4 - moved);
  }

  @Test
  void aPageWhoseRowsHaveLeftIsShortAndEndsWhereTheIndexSays() {
    feed.load(10, i -> Feed.scored(i, i));
    feed.send(feed.delete(9));
    feed.send(feed.delete(7));
    feed.calls();

    Reply page = feed.send(feed.top(3));

    assertThat(sortKeys(page)).containsExactly(8);
    assertThat(page.json().at("/LastEvaluatedKey/sk/N").asInt()).isEqualTo(7);
    assertThat(feed.calls()).containsExactly(Operation.QUERY);
  }

  @Test
  void aRowThatWasPutAndThenDeletedOutsideCostsAQueryNothing() {
    feed.load(5, i -> Feed.scored(i, 1));
    feed.send(feed.put(Feed.scored(9, 1)));
    feed.backend.commit(feed.delete(9));
    feed.calls();

    feed.read(query(true, ",'Limit':2"));

    assertThat(feed.calls()).containsExactly(Operation.QUERY);
  }

  @Test
  void anUpdateThatRevealsAnOutsidePutEndsTheHitsAmongItsEqualKeys() {
    feed.load(4, i -> Feed.scored(2 * i, 1));
    Request firstTwo = query(true, ",'Limit':2");
    feed.read(firstTwo);
    feed.backend.commit(feed.put(Feed.scored(1, 1)));
    feed.pass(Duration.ofSeconds(3));

    feed.send(Rig.request(Operation.UPDATE_ITEM, update(1, "other", 1)));

    assertThat(sortKeys(feed.send(firstTwo))).containsExactly(0, 1);
  }

  @Test
  void anOwnWriteHidesALaterOutsideOneNoLongerThanTheLifetime() {
    TableSettings brief = new TableSettings(SECOND, SECOND, false);
    feed =
        new Feed(STORES, Duration.ofMillis(100), table -> Rig.SETTINGS.withTables(brief, Map.of()));
    feed.send(feed.put(Feed.scored(1, 1)));
    feed.backend.commit(feed.put(Feed.scored(1, 2)));
    feed.pass(SECOND);

    feed.read(feed.top(3));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100})
  void aMoveThatALaterUpdateRevealsIsNotLost(int lagMillis) {
    feed = new Feed(STORES, Duration.ofMillis(lagMillis));
    feed.load(6, i -> Feed.scored(i, i == 0 ? 9 : 1));
    Request firstTwo = query(true, ",'Limit':2");
    feed.read(firstTwo);

    feed.send(
        Rig.request(
            Operation.TRANSACT_WRITE_ITEMS,
            "{'TransactItems':[{'Update':" + update(0, "score", 1) + "}]}"));
    feed.send(Rig.request(Operation.UPDATE_ITEM, update(0, "other", 1)));
    feed.pass(Duration.ofSeconds(30));

    assertThat(feed.read(firstTwo)).isEqualTo(CacheOutcome.MISS);
  }

  @Test
  void aLongPageEndsWhereItsRowsDoAfterTheyAreReadBackward() {
    feed.load(15, i -> large(i, 1, 100_000));
    feed.read(query(true, ""));
    Reply backward = feed.send(query(false, ""));
    feed.read(query(false, ",'ExclusiveStartKey':" + backward.json().path("LastEvaluatedKey")));

    assertThat(allPages()).hasSize(15).doesNotHaveDuplicates();
  }

  @Test
  void aNewRowThatTakesAPageNearItsSizeLimitCostsOneFill() {
    feed.load(9, i -> large(i, i, 100_000));
    feed.send(feed.put(large(50, 50, 30_000)));
    feed.calls();

    assertThat(sortKeys(feed.send(query(true, "")))).hasSize(10).endsWith(50);
    assertThat(feed.calls()).containsExactly(Operation.QUERY);
  }

  @Test
  void aPutThatWasLeftUnprocessedDoesNotShortenTheOverlayOfItsRetry() {
    feed.load(2, i -> Feed.scored(i, i));
    String puts = "{'%s':[{'PutRequest':{'Item':%s}}]}".formatted(feed.table, Feed.scored(7, 7));
    feed.backend.faults = request -> Rig.ok("{'UnprocessedItems':" + puts + "}");
    feed.send(Rig.request(Operation.BATCH_WRITE_ITEM, "{'RequestItems':" + puts + "}"));
    feed.backend.faults = request -> null;
    feed.pass(Duration.ofMillis(9500));
    feed.send(feed.transactPut(Feed.scored(7, 7)));
    feed.pass(SECOND);

    assertThat(sortKeys(feed.send(feed.top(10)))).containsExactly(7, 1, 0);
  }

  @Test
  void theRecordOfAnOlderWriteDoesNotHideANewRowFromAQueryUnderWay() {
    feed.load(2, i -> Feed.scored(i, 1));
    feed.backend.records.clear();
    feed.send(feed.put(Feed.scored(7, 5)));
    feed.send(feed.put(Feed.scored(7, 1)));

    CompletableFuture<Reply> page = feed.cache.handle(query(true, ""));
    feed.backend.step(count -> 0);
    reportOneRecord();

    assertThat(sortKeys(page.join())).containsExactlyInAnyOrder(0, 1, 7);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBusyItemAmongTiedRowsCostsAPageOneCallAtMost(boolean inTransactions) {
    feed.load(9, i -> Feed.scored(i, 1));
    feed.backend.records.clear();
    for (int version = 0; version < 30; version++) {
      String item =
          Feed.row("p", 8, ",'g':{'S':'all'},'score':{'N':'1'},'v':{'N':'" + version + "'}");
      feed.send(inTransactions ? feed.transactPut(item) : feed.put(item));
      if (version > 2) {
        reportOneRecord();
      }
      feed.calls();
      feed.read(query(true, ",'Limit':2"));
      assertThat(feed.calls()).hasSizeLessThanOrEqualTo(1);
      feed.pass(Duration.ofMillis(100));
    }
  }

  @Test
  void outsideWritesAreNotReadAtALoss() {
    feed.load(20, i -> Feed.scored(i, i));
    feed.backend.records.clear();
    for (int round = 0; round < 60; round++) {
      if (round == 40) {
        feed.backend.readUnits = 0; // The opening balance has been spent.
      }
      for (int sk = 15; sk < 20; sk++) {
        writeOutside(sk, round);
      }
      feed.pass(Duration.ofSeconds(3));
      feed.read(feed.top(10));
    }

    assertThat(feed.backend.readUnits / (20 * 0.5)).isLessThanOrEqualTo(1.1);
  }

  @Test
  void whileTheTableIsThrottledTheIndexAnswersAndSaysIfItMayLackOurWrite() {
    feed.load(20, i -> Feed.scored(i, i));
    feed.backend.records.clear();
    for (int i = 0; i < 100; i++) {
      feed.read(feed.top(10));
    }
    feed.backend.faults =
        request ->
            request.operation() == Operation.BATCH_GET_ITEM
                ? Reply.error(ErrorType.THROTTLING, "simulated")
                : null;

    writeOutside(19, 1);
    Reply lacksOutsideWrite = feed.send(feed.top(10));
    assertThat(sortKeys(lacksOutsideWrite)).hasSize(10);
    assertThat(lacksOutsideWrite.detail()).isEmpty();

    feed.send(feed.transactPut(Feed.scored(30, 30)));
    feed.calls();
    Reply lacksOurs = feed.send(feed.top(10));
    assertThat(sortKeys(lacksOurs)).startsWith(19);
    assertThat(lacksOurs.detail()).isEqualTo(Reply.MAY_LACK_WRITES);
    assertThat(feed.calls()).hasSizeLessThanOrEqualTo(5);

    feed.backend.faults = request -> null;
    assertThat(sortKeys(feed.send(feed.top(10)))).startsWith(30, 19);
  }

  private void writeOutside(int sk, int value) {
    feed.backend.commit(Rig.request(Operation.UPDATE_ITEM, update(sk, "other", value)));
    reportOneRecord();
  }

  private void reportOneRecord() {
    SimulatedBackend.Written record = feed.backend.records.remove();
    feed.cache
        .changes()
        .itemChanged(
            new ItemChange(record.table(), record.key(), ItemChange.Image.of(record.after())));
    feed.backend.drain();
  }

  private List<Integer> allPages() {
    List<Integer> all = new ArrayList<>();
    for (String start = ""; start != null; ) {
      Reply page = feed.send(query(true, start));
      all.addAll(sortKeys(page));
      start =
          page.json().has("LastEvaluatedKey")
              ? ",'ExclusiveStartKey':" + page.json().get("LastEvaluatedKey")
              : null;
    }
    return all;
  }

  private Request query(boolean forward, String more) {
    return Rig.request(
        Operation.QUERY,
        "{'TableName':'%s','IndexName':'byScore','KeyConditionExpression':'g = :g','ExpressionAttributeValues':{':g':{'S':'all'}},'ScanIndexForward':%s%s}"
            .formatted(feed.table, forward, more));
  }

  private String update(int sk, String attribute, int value) {
    return "{'TableName':'%s','Key':%s,'UpdateExpression':'SET #a = :v','ExpressionAttributeNames':{'#a':'%s'},'ExpressionAttributeValues':{':v':{'N':'%d'}}}"
        .formatted(feed.table, Feed.row("p", sk, ""), attribute, value);
  }

  private static String large(int sk, int score, int bytes) {
    return Feed.row(
        "p",
        sk,
        ",'g':{'S':'all'},'score':{'N':'%d'},'b':{'S':'%s'}".formatted(score, "x".repeat(bytes)));
  }

  private static List<Integer> sortKeys(Reply page) {
    assertThat(page.isOk()).as(() -> page.json().toString()).isTrue();
    List<Integer> keys = new ArrayList<>();
    page.json().path("Items").forEach(item -> keys.add(item.at("/sk/N").asInt()));
    return keys;
  }
}
