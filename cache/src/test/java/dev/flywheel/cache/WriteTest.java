package dev.flywheel.cache;

import static dev.flywheel.cache.Rig.found;
import static dev.flywheel.cache.Rig.get;
import static dev.flywheel.cache.Rig.indexQuery;
import static dev.flywheel.cache.Rig.item;
import static dev.flywheel.cache.Rig.json;
import static dev.flywheel.cache.Rig.key;
import static dev.flywheel.cache.Rig.put;
import static dev.flywheel.cache.Rig.query;
import static dev.flywheel.cache.Rig.request;
import static dev.flywheel.cache.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.Rig.Call;
import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.ItemChange.Image;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each kind of write to item a, in index partition x, makes of what is cached. */
class WriteTest {
  private static final Map<String, Request> READS =
      Map.of(
          "item a", get("a"),
          "item b", get("b"),
          "query a", query("a"),
          "query b", query("b"),
          "index x", indexQuery("x"),
          "index y", indexQuery("y"),
          "index z", indexQuery("z"));

  private final Rig rig = new Rig();

  @BeforeEach
  void fill() {
    rig.through(get("a"), found("a", "x"));
    rig.through(get("b"), found("b", "z"));
    rig.through(query("a"), Rig.page(item("a", "x")));
    rig.through(query("b"), Rig.page(item("b", "z")));
    rig.through(indexQuery("x"), Rig.page(item("a", "x")));
    rig.through(indexQuery("z"), Rig.page(item("b", "z")));
    rig.fill(indexQuery("y"));
  }

  /** The reads that no longer hit. */
  private List<String> missing() {
    return READS.keySet().stream().sorted().filter(name -> !rig.holds(READS.get(name))).toList();
  }

  private void assertPage(Request query, String... items) {
    assertThat(rig.hit(query).json()).isEqualTo(json(Rig.page(items)));
  }

  @Test
  void aPutMovesItsRowWithoutAskingForTheOldItem() {
    Request put = put("a", "y");
    Call call = rig.start(put);
    call.answer("{}");

    assertThat(call.request()).isSameAs(put);
    assertThat(rig.hit(get("a")).json()).isEqualTo(json(found("a", "y")));
    assertPage(query("a"), item("a", "y"));
    assertPage(indexQuery("x"));
    assertPage(indexQuery("y"), item("a", "y"));
  }

  @Test
  void aPutIsStoredInCanonicalSpelling() {
    String spelled = "{'pk':{'S':'a'},'sk':{'N':'1.0'},'n':{'N':'1.50'}}";
    rig.through(request(Operation.PUT_ITEM, "{'TableName':'orders','Item':" + spelled + "}"), "{}");

    assertThat(rig.hit(get("a")).json())
        .isEqualTo(json("{'Item':{'pk':{'S':'a'},'sk':{'N':'1'},'n':{'N':'1.5'}}}"));
  }

  @Test
  void aDeleteRemovesItsRowsAndStoresTheAbsence() {
    rig.through(
        request(Operation.DELETE_ITEM, "{'TableName':'orders','Key':" + key("a") + "}"), "{}");

    assertThat(rig.hit(get("a")).json()).isEmpty();
    assertPage(query("a"));
    assertPage(indexQuery("x"));
  }

  @Test
  void anUpdateIsAskedForItsNewItemWhichTheClientDoesNotGet() {
    CompletableFuture<Reply> reply = rig.send(update("a", "g", ""));
    Call call = rig.next();
    call.reply().complete(Rig.ok("{'Attributes':" + item("a", "y") + "}").withRequestId("ID"));

    assertThat(call.json().path("ReturnValues").asText()).isEqualTo("ALL_NEW");
    assertThat(call.request().isReplyBodyOptional()).isTrue();
    assertThat(reply.join().json()).isEmpty();
    assertThat(reply.join().requestId()).isEqualTo("ID");
    assertPage(indexQuery("x"));
    assertPage(indexQuery("y"), item("a", "y"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'ReturnValues':'UPDATED_NEW'",
        "'ReturnConsumedCapacity':'TOTAL'",
        "'ReturnItemCollectionMetrics':'SIZE'"
      })
  void nothingIsAddedToAnUpdateWhoseClientWantsSomethingBack(String wish) {
    Request update = update("a", "note", "," + wish);
    Call call = rig.start(update);
    call.answer("{}");

    assertThat(call.request()).isSameAs(update);
    assertThat(missing()).containsExactly("index x", "item a", "query a");
  }

  @Test
  void anImageThatWasGivenUpIsNotTakenForAnAbsence() {
    Request removal =
        request(
            Operation.UPDATE_ITEM,
            "{'TableName':'orders','Key':" + key("a") + ",'UpdateExpression':'REMOVE note'}");
    CompletableFuture<Reply> reply = rig.send(removal);
    rig.next().reply().complete(Reply.okWithoutBody());

    assertThat(reply.join().isOk()).isTrue();
    assertThat(missing()).containsExactly("index x", "item a", "query a");
  }

  @Test
  void largeItemsThatNobodyReadsAreSeldomAskedFor() {
    String large =
        "{'Attributes':"
            + item("c", "x").replace("'g'", "'pad':{'S':'" + "x".repeat(10_000) + "'},'g'")
            + "}";
    int asked = 0;
    for (int tick = 0; tick < 1000; tick++) {
      Call call = rig.start(update("c", "ticks", ""));
      asked += call.request().isReplyBodyOptional() ? 1 : 0;
      call.answer(call.request().isReplyBodyOptional() ? large : "{}");
    }

    assertThat(asked).isBetween(1, 10);
  }

  @Test
  void anUpdateOfAnIndexKeyThatReturnsNothingCostsOneReadOfTheItem() {
    rig.through(
        request(
            Operation.UPDATE_ITEM,
            "{'TableName':'orders','Key':"
                + key("a")
                + ",'UpdateExpression':'SET g = h','ReturnValues':'UPDATED_OLD'}"),
        "{}");

    Reply moved = rig.through(indexQuery("y"), Rig.batch(item("a", "y")));

    assertThat(moved.json()).isEqualTo(json(Rig.page(item("a", "y"))));
    assertThat(missing()).isEmpty();
    assertPage(indexQuery("x"));
  }

  @Test
  void aWriteIsSentAsItCameIfIamForbidsTheImage() {
    Request update = update("a", "note", "");
    CompletableFuture<Reply> reply = rig.send(update);
    rig.next().fail(ErrorType.ACCESS_DENIED);
    Call again = rig.next();
    again.answer("{}");

    assertThat(again.request()).isSameAs(update);
    assertThat(reply.join().isOk()).isTrue();
    assertThat(missing()).containsExactly("index x", "item a", "query a");
    assertThat(rig.start(update).request()).isSameAs(update);
  }

  @Test
  void aFailedConditionMakesHolesOfTheItemThatWasThoughtOtherwise() {
    rig.start(update("a", "note", ",'ConditionExpression':'attribute_exists(note)'"))
        .fail(ErrorType.CONDITIONAL_CHECK_FAILED);

    assertThat(missing()).containsExactly("index x", "item a", "query a");
  }

  @Test
  void aWriteToAnotherAccountsTableLeavesOursButForThatKey() {
    String foreign = Rig.ARN.replace("111111111111", "222222222222");
    rig.through(
        request(Operation.PUT_ITEM, "{'TableName':'" + foreign + "','Item':{'id':{'S':'a'}}}"),
        "{}");
    assertThat(missing()).isEmpty();

    rig.through(
        request(Operation.PUT_ITEM, "{'TableName':'" + foreign + "','Item':" + key("a") + "}"),
        "{}");
    assertThat(missing()).containsExactly("index x", "item a", "query a");
  }

  @Test
  void aRefusedWriteInvalidatesNothing() {
    rig.start(put("a", "y")).fail(ErrorType.THROTTLING);
    rig.start(put("a", "y"))
        .reply()
        .complete(Reply.error(ErrorType.SERVICE_UNAVAILABLE, "").unsent());
    rig.start(request(Operation.PUT_ITEM, "{'TableName':'orders'}")).fail(ErrorType.VALIDATION);
    rig.start(request(Operation.BATCH_WRITE_ITEM, "{'RequestItems':{}}"))
        .fail(ErrorType.VALIDATION);
    assertThat(missing()).isEmpty();
  }

  @Test
  void aTransactionMakesHolesAndItsChecksCountOnlyIfItIsCancelled() {
    Request transaction =
        request(
            Operation.TRANSACT_WRITE_ITEMS,
            "{'TransactItems':[{'Put':{'TableName':'orders','Item':%s}},".formatted(item("a", "y"))
                + "{'ConditionCheck':{'TableName':'orders','Key':%s,".formatted(key("b"))
                + "'ConditionExpression':'attribute_exists(pk)'}}]}");
    rig.through(transaction, "{}");
    assertThat(missing()).containsExactly("index x", "index y", "item a", "query a");

    rig.start(transaction).fail(ErrorType.TRANSACTION_CANCELED);
    assertThat(missing()).contains("item b", "query b");
  }

  @Test
  void aBatchIsStoredOnlyIfAllOfItWasProcessed() {
    String puts = "{'orders':[{'PutRequest':{'Item':" + item("a", "y") + "}}]}";
    Request batch = request(Operation.BATCH_WRITE_ITEM, "{'RequestItems':" + puts + "}");
    rig.through(batch, "{'UnprocessedItems':" + puts + "}");
    assertThat(missing()).contains("item a").doesNotContain("item b", "query b");

    rig.through(batch, "{'UnprocessedItems':{}}");
    assertThat(rig.hit(get("a")).json()).isEqualTo(json(found("a", "y")));
  }

  @Test
  void partiqlInvalidatesByKeyAndItsReadsInvalidateNothing() {
    rig.through(statement("SELECT anything that we cannot parse"), "{}");
    rig.through(statement("/* traced */ SELECT * FROM orders WHERE pk = ?"), "{}");
    rig.through(
        request(Operation.EXECUTE_STATEMENT, "{'Statement':'SELECT * FROM orders','New':1}"), "{}");
    assertThat(missing()).isEmpty();

    rig.through(statement("DELETE FROM orders WHERE pk = ? AND sk = 1"), "{}");
    assertThat(missing()).contains("item a", "query a").doesNotContain("item b", "query b");

    rig.through(statement("UPSERT in a way that is new to us"), "{}");
    assertThat(missing()).hasSameSizeAs(READS.keySet());
  }

  @Test
  void anUnknownRequestInvalidatesTheTablesThatItNamesOrElseEverything() {
    rig.through(unknown("{'TableName':'another'}"), "{}");
    assertThat(missing()).isEmpty();

    rig.through(unknown("{'TableName':'orders'}"), "{}");
    assertThat(missing()).hasSameSizeAs(READS.keySet());

    fill();
    rig.through(unknown("{}"), "{}");
    assertThat(missing()).hasSameSizeAs(READS.keySet());
  }

  @Test
  void aWriteWithAnUnknownParameterInvalidatesItsTable() {
    rig.through(update("a", "note", ",'AlsoUpdate':'b'"), "{}");
    assertThat(missing()).hasSameSizeAs(READS.keySet());
  }

  @Test
  void aStreamRecordSparesOnlyWhatEqualsItsImage() {
    rig.cache.changes().itemChanged(change("x"));
    assertThat(missing()).isEmpty();

    rig.cache.changes().itemChanged(change("y"));
    assertThat(missing()).containsExactly("index x", "index y", "item a", "query a");
  }

  @Test
  void aSparingRecordStillStopsAWriteUnderWayFromStoring() {
    Call write = rig.start(put("a", "y"));
    rig.cache.changes().itemChanged(change("x"));
    write.answer("{}");

    assertThat(missing()).contains("item a");
  }

  private static ItemChange change(String to) {
    return new ItemChange("orders", read(key("a")), Image.of(read(item("a", to))));
  }

  private static Item read(String item) {
    return ValueJson.readItem(json(item));
  }

  private static Request statement(String text) {
    return request(
        Operation.EXECUTE_STATEMENT, "{'Statement':'" + text + "','Parameters':[{'S':'a'}]}");
  }

  private static Request unknown(String body) {
    return new Request(
        Operation.UNKNOWN,
        "DynamoDB_20120810.New",
        Rig.bytes(body),
        CacheControl.DEFAULT,
        Caller.BACKGROUND);
  }
}
