package dev.flywheel.store.transaction;

import static dev.flywheel.protocol.Operation.SCAN;
import static dev.flywheel.protocol.Operation.TRANSACT_GET_ITEMS;
import static dev.flywheel.protocol.Operation.TRANSACT_WRITE_ITEMS;
import static dev.flywheel.store.TestStore.at;
import static dev.flywheel.store.TestStore.item;
import static dev.flywheel.store.TestStore.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.Reply;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.store.StoreTestBase;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TransactionTest extends StoreTestBase {
  /** Enforcing capacity starts each table with four partitions. */
  @Override
  protected StoreSettings adjust(StoreSettings defaults) {
    return defaults.withEnforceCapacity(true);
  }

  @BeforeEach
  void createTables() {
    db.create("left", "");
    db.create("right", "");
  }

  private static String add(String table, String p, int amount) {
    return "{Update:{TableName:'"
        + table
        + "', Key:"
        + item(p, 0, "")
        + ", UpdateExpression:'ADD n :n', ExpressionAttributeValues:{':n':{N:'"
        + amount
        + "'}}}}";
  }

  @Test
  void oneFailureCancelsAllWithEachActionsReason() {
    db.put("left", "b", 0, "");
    String check =
        "{ConditionCheck:{TableName:'left', Key:"
            + item("b", 0, "")
            + ", ConditionExpression:'attribute_exists(n)', ReturnValuesOnConditionCheckFailure:'ALL_OLD'}}";
    Reply reply =
        db.call(
            TRANSACT_WRITE_ITEMS, "{TransactItems:[" + add("right", "a", 1) + "," + check + "]}");
    assertThat(reply.json().path("Message").asText()).endsWith("[None, ConditionalCheckFailed]");
    assertThat(reply.json().at("/CancellationReasons/1/Item")).isEqualTo(json(item("b", 0, "")));
    assertThat(reply.table()).isEqualTo(Reply.NO_TABLE);
    String badKey = "{Delete:{TableName:'left', Key:{}}}";
    assertThat(
            db.error(
                TRANSACT_WRITE_ITEMS,
                "{TransactItems:[" + badKey + "," + badKey + "," + check + "]}"))
        .endsWith("[ValidationError, None, None]");
    assertThat(
            db.error(
                TRANSACT_WRITE_ITEMS,
                "{TransactItems:[" + add("right", "a", 1) + "," + add("right", "a", 1) + "]}"))
        .contains("one item");
    assertThat(db.all(SCAN, "{TableName:'right'}")).isEmpty();
  }

  @Test
  void aTokenLastsTenMinutesEvenThroughARestart() throws IOException {
    String request = "{ClientRequestToken:'t', ReturnConsumedCapacity:'TOTAL', TransactItems:[%s]}";
    db.advance(Duration.ofMinutes(5));
    assertThat(
            db.ok(TRANSACT_WRITE_ITEMS, request.formatted(add("left", "a", 1)))
                .at("/ConsumedCapacity/0/WriteCapacityUnits")
                .asInt())
        .isEqualTo(2);
    db.advance(Duration.ofMinutes(9));
    db.restart();
    assertThat(
            db.ok(TRANSACT_WRITE_ITEMS, request.formatted(add("left", "a", 1)))
                .at("/ConsumedCapacity/0/ReadCapacityUnits")
                .asInt())
        .isEqualTo(2);
    assertThat(db.error(TRANSACT_WRITE_ITEMS, request.formatted(add("left", "a", 2))))
        .startsWith("IdempotentParameterMismatch");
    assertThat(db.get("left", "a", 0).at("/n/N").asText()).isEqualTo("1");
    db.advance(Duration.ofMinutes(1));
    db.ok(TRANSACT_WRITE_ITEMS, request.formatted(add("left", "a", 2)));
    assertThat(db.get("left", "a", 0).at("/n/N").asText()).isEqualTo("3");
  }

  @Test
  void transfersInBothDirectionsNeitherDeadlockNorShowHalfDone() {
    List<String> gets = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      gets.add(
          "{Get:{TableName:'"
              + (i % 2 == 0 ? "left" : "right")
              + "', Key:"
              + item("k" + i / 2, 0, "")
              + "}}");
    }
    Random random = new Random(1);
    List<CompletableFuture<Reply>> writes = new ArrayList<>();
    int readsOfTransfers = 0;
    for (int i = 0; i < 400; i++) {
      db.advance(Duration.ofSeconds(1));
      List<String> actions =
          new ArrayList<>(
              List.of(
                  add("left", "k" + random.nextInt(4), i),
                  add("right", "k" + random.nextInt(4), -i)));
      Collections.shuffle(actions, random);
      writes.add(db.send(TRANSACT_WRITE_ITEMS, "{TransactItems:" + actions + "}"));
      List<String> balances =
          at(
              db.ok(TRANSACT_GET_ITEMS, "{TransactItems:" + gets + "}").path("Responses"),
              "/Item/n/N");
      balances.removeIf(String::isEmpty);
      assertThat(balances.stream().mapToInt(Integer::parseInt).sum()).isZero();
      readsOfTransfers += balances.isEmpty() ? 0 : 1;
    }
    assertThat(writes).allMatch(reply -> reply.join().isOk());
    assertThat(readsOfTransfers).isPositive();
  }
}
