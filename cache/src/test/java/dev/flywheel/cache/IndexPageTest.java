package dev.flywheel.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pages of a lagging index that end among tied rows or near 1 MB, and what they cost. */
@ExtendWith(NoErrorsLogged.class)
class IndexPageTest {
  @RegisterExtension static final Stores STORES = new Stores();

  private static final Duration SECOND = Duration.ofSeconds(1);

  private Feed feed = new Feed(STORES, Duration.ofSeconds(2));

  @Test
  void manyNewTiedRowsCostAPageBoundedWork() {
    feed.load(20, i -> Feed.scored(i, 1));
    for (int i = 0; i < 200; i++) {
      feed.send(feed.put(Feed.scored(100 + i, 1)));
    }
    feed.pass(Duration.ofSeconds(3));
    feed.calls();

    feed.read(query(true, ",'Limit':5"));

    assertThat(feed.calls()).as("two fills and eight probes").hasSize(2 + 2 * 8);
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
  void aBusyItemThatStaysInItsPlaceHoldsUpNoPage(boolean inTransactions) {
    feed.load(9, i -> Feed.scored(i, 1));
    feed.backend.records.clear();
    for (int version = 0; version < 30; version++) {
      String item =
          Feed.row("p", 8, ",'g':{'S':'all'},'score':{'N':'1'},'v':{'N':'" + version + "'}");
      feed.send(inTransactions ? feed.transactPut(item) : feed.put(item));
      if (version > 2) {
        reportOneRecord();
      }
      long askedAt = feed.backend.nanos;
      feed.read(query(true, ",'Limit':2"));

      assertThat(Duration.ofNanos(feed.backend.nanos - askedAt))
          .as("simulated wait")
          .isLessThan(Duration.ofMillis(1));
      feed.pass(Duration.ofMillis(100));
    }
  }

  @Test
  void aPageFromAReplicaBehindTheOneProbedLivesBriefly() {
    feed.load(3, i -> Feed.scored(i + 1, 1));
    feed.send(feed.put(Feed.scored(0, 1)));
    feed.backend.faults =
        request -> request.json().path("Limit").asInt() == 1 ? feed.backend.truth(request) : null;
    feed.send(query(true, ",'Limit':2"));
    feed.pass(Duration.ofSeconds(3));

    assertThat(feed.read(query(true, ",'Limit':2"))).isEqualTo(CacheOutcome.MISS);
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
  void aThrottledTableFailsAnIndexQueryOnlyIfOurOwnWriteMustBeRead() {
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
    assertThat(sortKeys(feed.send(feed.top(10)))).hasSize(10);

    feed.send(feed.transactPut(Feed.scored(30, 30)));
    assertThat(feed.send(feed.top(10)).is(ErrorType.THROTTLING)).isTrue();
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
