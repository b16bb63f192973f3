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

/** What each kind of write to item a, in index partition x, kills, and what it leaves. */
class WriteTest {
  private static final String OLD = "{'Attributes':" + item("a", "x") + "}";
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
    rig.fill(query("a"), query("b"), indexQuery("x"), indexQuery("y"), indexQuery("z"));
  }

  private List<String> killed() {
    return READS.keySet().stream().filter(name -> !rig.holds(READS.get(name))).sorted().toList();
  }

  @Test
  void aPutKillsItsPartitionAndBothOfItsIndexKeys() {
    Reply reply = rig.through(put("a", "y"), OLD);

    assertThat(reply.json()).as("the image that the client did not ask for").isEmpty();
    assertThat(killed()).containsExactly("index x", "index y", "query a");
    assertThat(rig.hit(get("a")).json()).isEqualTo(json(found("a", "y")));
  }

  @Test
  void aPutIsStoredInCanonicalSpelling() {
    String spelled = "{'pk':{'S':'a'},'sk':{'N':'1.0'},'n':{'N':'1.50'}}";
    rig.through(request(Operation.PUT_ITEM, "{'TableName':'orders','Item':" + spelled + "}"), "{}");

    assertThat(rig.hit(get("a")).json())
        .isEqualTo(json("{'Item':{'pk':{'S':'a'},'sk':{'N':'1'},'n':{'N':'1.5'}}}"));
  }

  @Test
  void aDeleteKillsItsOldIndexKeyAndStoresTheAbsence() {
    rig.through(
        request(Operation.DELETE_ITEM, "{'TableName':'orders','Key':" + key("a") + "}"), OLD);

    assertThat(killed()).containsExactly("index x", "query a");
    assertThat(rig.hit(get("a")).json()).isEmpty();
  }

  @Test
  void anUpdateThatNamesNoIndexKeyKillsOnlyItsOwn() {
    rig.through(update("a", "note", ""), OLD);
    assertThat(killed()).containsExactly("index x", "query a");
  }

  @Test
  void soDoesOneThatAsksForTheUpdatedAttributes() {
    Reply reply =
        rig.through(
            update("a", "note", ",'ReturnValues':'UPDATED_NEW'"),
            OLD.replace("'g'", "'note':{'S':'new'},'g'"));

    assertThat(reply.json()).isEqualTo(json("{'Attributes':{'note':{'S':'new'}}}"));
    assertThat(killed()).containsExactly("index x", "query a");
  }

  @Test
  void anUpdateOfAnIndexKeyKillsTheWholeIndex() {
    rig.through(update("a", "g", ""), "{'Attributes':" + item("a", "new") + "}");
    assertThat(killed()).containsExactly("index x", "index y", "index z", "query a");
  }

  @Test
  void aWriteIsSentAsItCameIfIamForbidsTheImage() {
    Request put = put("a", "y");
    CompletableFuture<Reply> reply = rig.send(put);
    rig.next().fail(ErrorType.ACCESS_DENIED);
    Call again = rig.next();
    again.answer("{}");

    assertThat(again.request()).isSameAs(put);
    assertThat(reply.join().isOk()).isTrue();
    assertThat(killed()).containsExactly("index x", "index y", "index z", "query a");
    assertThat(rig.start(put).request()).isSameAs(put);
  }

  @Test
  void aFailedConditionKillsTheItemThatWasThoughtOtherwise() {
    CompletableFuture<Reply> reply =
        rig.send(update("a", "note", ",'ConditionExpression':'attribute_exists(note)'"));
    Call call = rig.next();
    String error = "{'__type':'x#ConditionalCheckFailedException'%s}";
    call.reply().complete(Reply.of(400, Rig.bytes(error.formatted(",'Item':" + item("a", "x")))));

    assertThat(call.json().path("ReturnValuesOnConditionCheckFailure").asText())
        .isEqualTo("ALL_OLD");
    assertThat(reply.join().json()).isEqualTo(json(error.formatted("")));
    assertThat(killed()).containsExactly("index x", "item a", "query a");
  }

  @Test
  void aRefusedWriteKillsNothing() {
    rig.start(put("a", "y")).fail(ErrorType.THROTTLING);
    rig.start(put("a", "y"))
        .reply()
        .complete(Reply.error(ErrorType.SERVICE_UNAVAILABLE, "").unsent());
    rig.start(request(Operation.PUT_ITEM, "{'TableName':'orders'}")).fail(ErrorType.VALIDATION);
    rig.start(request(Operation.BATCH_WRITE_ITEM, "{'RequestItems':{}}"))
        .fail(ErrorType.VALIDATION);
    assertThat(killed()).isEmpty();
  }

  @Test
  void aTransactionOnlyKillsAndItsChecksCountOnlyIfItIsCancelled() {
    Request transaction =
        request(
            Operation.TRANSACT_WRITE_ITEMS,
            "{'TransactItems':[{'Put':{'TableName':'orders','Item':%s}},".formatted(item("a", "y"))
                + "{'ConditionCheck':{'TableName':'orders','Key':%s,".formatted(key("b"))
                + "'ConditionExpression':'attribute_exists(pk)'}}]}");
    rig.through(transaction, "{}");
    assertThat(killed()).containsExactly("index x", "index y", "index z", "item a", "query a");

    rig.start(transaction).fail(ErrorType.TRANSACTION_CANCELED);
    assertThat(killed()).contains("item b", "query b");
  }

  @Test
  void aBatchIsStoredOnlyIfAllOfItWasProcessed() {
    String puts = "{'orders':[{'PutRequest':{'Item':" + item("a", "y") + "}}]}";
    Request batch = request(Operation.BATCH_WRITE_ITEM, "{'RequestItems':" + puts + "}");
    rig.through(batch, "{'UnprocessedItems':" + puts + "}");
    assertThat(killed()).contains("item a").doesNotContain("item b", "query b");

    rig.through(batch, "{'UnprocessedItems':{}}");
    assertThat(rig.hit(get("a")).json()).isEqualTo(json(found("a", "y")));
  }

  @Test
  void partiqlKillsByKeyAndItsReadsKillNothing() {
    rig.through(statement("SELECT anything that we cannot parse"), "{}");
    rig.through(statement("/* traced */ SELECT * FROM orders WHERE pk = ?"), "{}");
    rig.through(
        request(Operation.EXECUTE_STATEMENT, "{'Statement':'SELECT * FROM orders','New':1}"), "{}");
    assertThat(killed()).isEmpty();

    rig.through(statement("DELETE FROM orders WHERE pk = ? AND sk = 1"), "{}");
    assertThat(killed()).contains("item a", "query a").doesNotContain("item b", "query b");

    rig.through(statement("UPSERT in a way that is new to us"), "{}");
    assertThat(killed()).hasSameSizeAs(READS.keySet());
  }

  @Test
  void anUnknownRequestKillsTheTablesThatItNamesOrElseEverything() {
    rig.through(unknown("{'TableName':'another'}"), "{}");
    assertThat(killed()).isEmpty();

    rig.through(unknown("{'TableName':'orders'}"), "{}");
    assertThat(killed()).hasSameSizeAs(READS.keySet());

    fill();
    rig.through(unknown("{}"), "{}");
    assertThat(killed()).hasSameSizeAs(READS.keySet());
  }

  @Test
  void aWriteWithAnUnknownParameterKillsItsTable() {
    rig.through(update("a", "note", ",'AlsoUpdate':'b'"), "{}");
    assertThat(killed()).hasSameSizeAs(READS.keySet());
  }

  @Test
  void aStreamRecordSparesOnlyAnEntryThatEqualsItsImage() {
    rig.cache.changes().itemChanged(change("x", "x"));
    assertThat(killed()).containsExactly("index x", "query a");

    rig.cache.changes().itemChanged(change("x", "y"));
    assertThat(killed()).containsExactly("index x", "index y", "item a", "query a");
  }

  @Test
  void aSparingRecordStillStopsAWriteUnderWayFromStoring() {
    Call write = rig.start(put("a", "y"));
    rig.cache.changes().itemChanged(change("y", "x"));
    write.answer(OLD);

    assertThat(killed()).contains("item a");
  }

  private static ItemChange change(String from, String to) {
    return new ItemChange(
        "orders", read(key("a")), Image.of(read(item("a", from))), Image.of(read(item("a", to))));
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
