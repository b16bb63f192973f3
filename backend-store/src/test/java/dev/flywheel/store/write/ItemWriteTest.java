package dev.flywheel.store.write;

import static dev.flywheel.protocol.Operation.BATCH_WRITE_ITEM;
import static dev.flywheel.protocol.Operation.DELETE_ITEM;
import static dev.flywheel.protocol.Operation.SCAN;
import static dev.flywheel.protocol.Operation.UPDATE_ITEM;
import static dev.flywheel.protocol.Operation.UPDATE_TABLE;
import static dev.flywheel.store.TestStore.item;
import static dev.flywheel.store.TestStore.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.Reply;
import dev.flywheel.store.StoreTestBase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ItemWriteTest extends StoreTestBase {
  private static final String KEY = "TableName:'items', Key:" + item("a", 1, "");

  @BeforeEach
  void createTable() {
    db.create("items", "");
  }

  @Test
  void everyTypeOutlivesARestartInCanonicalForm() throws IOException {
    String rest =
        "t:{S:'é\\u0000😀'}, e:{S:''}, b:{B:'AP8='}, y:{BOOL:false}, z:{NULL:true}, l:{L:[{M:{k:{L:[]}}}]}, ss:{SS:['x','y']}, bs:{BS:['AA==']}, long:{S:'"
            + "x".repeat(70_000)
            + "'}, ";
    db.put("items", "a", "1.0", rest + "ns:{NS:['1.50','-0','1e2']}");
    db.restart();
    assertThat(db.get("items", "a", "10e-1"))
        .isEqualTo(json(item("a", 1, rest + "ns:{NS:['1.5','0','100']}")));
    assertThat(db.describe("items").path("ItemCount").asInt()).isEqualTo(1);
  }

  @Test
  void aFailedConditionChangesNothingAndCanReturnTheItem() {
    db.put("items", "a", 1, "v:{N:'1'}");
    Reply reply =
        db.call(
            DELETE_ITEM,
            "{"
                + KEY
                + ", ConditionExpression:'attribute_not_exists(v)', ReturnValuesOnConditionCheckFailure:'ALL_OLD'}");
    assertThat(reply.errorName()).isEqualTo("ConditionalCheckFailedException");
    assertThat(reply.json().path("Item")).isEqualTo(db.get("items", "a", 1)).isNotEmpty();
    assertThat(reply.table()).isEqualTo("items");
  }

  @Test
  void anUpdateThatOnlyRemovesCreatesNoItem() {
    db.ok(UPDATE_ITEM, "{" + KEY + ", UpdateExpression:'REMOVE v'}");
    assertThat(db.get("items", "a", 1).isMissingNode()).isTrue();
    db.ok(UPDATE_ITEM, "{" + KEY + "}");
    assertThat(db.get("items", "a", 1)).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          NONE        | {}
          UPDATED_OLD | {Attributes:{m:{M:{x:{N:'1'}}}}}
          UPDATED_NEW | {Attributes:{m:{M:{x:{N:'7'}}}, w:{N:'7'}}}
          ALL_OLD     | {Attributes:{p:{S:'a'}, s:{N:'1'}, m:{M:{x:{N:'1'}, y:{N:'2'}}}}}
          ALL_NEW     | {Attributes:{p:{S:'a'}, s:{N:'1'}, m:{M:{x:{N:'7'}, y:{N:'2'}}}, w:{N:'7'}}}
          """)
  void anUpdateReturnsWhatIsAsked(String asked, String reply) {
    db.put("items", "a", 1, "m:{M:{x:{N:'1'}, y:{N:'2'}}}");
    assertThat(
            db.ok(
                UPDATE_ITEM,
                "{"
                    + KEY
                    + ", UpdateExpression:'SET m.x = :v, w = :v', ExpressionAttributeValues:{':v':{N:'7'}}, ReturnValues:'"
                    + asked
                    + "'}"))
        .isEqualTo(json(reply));
  }

  @Test
  void anUpdateCannotOutgrowTheLimitsOnSizeOrDepth() {
    String deep = "{M:{k:".repeat(31) + "{N:'1'}" + "}}".repeat(31);
    db.put("items", "a", 1, "m:{M:{}}, deep:" + deep + ", big:{S:'" + "x".repeat(300_000) + "'}");
    assertThat(db.error(UPDATE_ITEM, "{" + KEY + ", UpdateExpression:'SET twin = big'}"))
        .contains("Item size to update");
    assertThat(db.error(UPDATE_ITEM, "{" + KEY + ", UpdateExpression:'SET m.k = deep'}"))
        .contains("Nesting Levels");
  }

  @Test
  void concurrentIncrementsAreAllCountedWhileTheTableChanges() {
    List<CompletableFuture<Reply>> replies = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      replies.add(
          db.send(
              UPDATE_ITEM,
              "{"
                  + KEY
                  + ", UpdateExpression:'ADD n :one', ExpressionAttributeValues:{':one':{N:'1'}}}"));
      if (i % 10 == 0) {
        replies.add(db.send(UPDATE_TABLE, "{TableName:'items', DeletionProtectionEnabled:false}"));
      }
    }
    assertThat(replies).allMatch(reply -> reply.join().isOk());
    assertThat(db.get("items", "a", 1).at("/n/N").asText()).isEqualTo("500");
  }

  @Test
  void aBatchWithOneBadEntryWritesNothing() {
    String good = "{PutRequest:{Item:" + item("a", 1, "") + "}}";
    assertThat(
            db.error(
                BATCH_WRITE_ITEM,
                "{RequestItems:{items:[" + good + ", {PutRequest:{Item:{p:{S:'b'}}}}]}}"))
        .contains("Missing the key s");
    assertThat(
            db.error(
                BATCH_WRITE_ITEM,
                "{RequestItems:{items:["
                    + good
                    + ", {DeleteRequest:{Key:"
                    + item("a", "1.0", "")
                    + "}}]}}"))
        .contains("duplicates");
    assertThat(db.all(SCAN, "{TableName:'items'}")).isEmpty();
  }

  @Test
  void anArnStandsForItsOwnTableOnly() {
    String arn = db.describe("items").path("TableArn").asText();
    db.put(arn, "a", 1, "");
    assertThat(db.get("items", "a", 1)).hasSize(2);
    assertThat(db.error(SCAN, "{TableName:'" + arn.replace("us-east-1", "eu-west-1") + "'}"))
        .startsWith("ResourceNotFound");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'REMOVE m.f'",
        "'REMOVE l[0]'",
        "'DELETE m.f :s', ExpressionAttributeValues:{':s':{SS:['a']}}"
      })
  void removingWithinAMissingAttributeFailsOnlyIfTheItemExists(String expression) {
    db.create("nested", "");
    String update =
        "{TableName:'nested', Key:" + item("a", 0, "") + ", UpdateExpression:" + expression + "}";
    db.ok(UPDATE_ITEM, update);
    assertThat(db.get("nested", "a", 0).isMissingNode()).isTrue();
    db.put("nested", "a", 0, "");
    assertThat(db.error(UPDATE_ITEM, update)).contains("document path");
  }
}
