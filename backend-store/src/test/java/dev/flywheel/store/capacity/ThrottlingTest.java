package dev.flywheel.store.capacity;

import static dev.flywheel.protocol.Operation.BATCH_GET_ITEM;
import static dev.flywheel.protocol.Operation.BATCH_WRITE_ITEM;
import static dev.flywheel.protocol.Operation.GET_ITEM;
import static dev.flywheel.protocol.Operation.PUT_ITEM;
import static dev.flywheel.protocol.Operation.TRANSACT_GET_ITEMS;
import static dev.flywheel.protocol.Operation.TRANSACT_WRITE_ITEMS;
import static dev.flywheel.protocol.Operation.UPDATE_ITEM;
import static dev.flywheel.protocol.Operation.UPDATE_TABLE;
import static dev.flywheel.store.TestStore.definitions;
import static dev.flywheel.store.TestStore.index;
import static dev.flywheel.store.TestStore.item;
import static dev.flywheel.store.TestStore.json;
import static dev.flywheel.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.store.StoreTestBase;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThrottlingTest extends StoreTestBase {
  private static final String GET =
      "{TableName:'items', ConsistentRead:true, Key:" + item("a", 0, "") + "}";

  @Override
  protected StoreSettings adjust(StoreSettings defaults) {
    return defaults.withEnforceCapacity(true).withSplitHeat(100);
  }

  private static String units(int read, int write) {
    return "ProvisionedThroughput:{ReadCapacityUnits:"
        + read
        + ", WriteCapacityUnits:"
        + write
        + "}";
  }

  private void provision(int read, int write, String more) {
    db.create("items", "BillingMode:'PROVISIONED', " + units(read, write) + more);
  }

  /** How many succeed before the first is throttled, for this reason. */
  private int served(Operation operation, String body, String reason) {
    for (int count = 0; count < 10_000; count++) {
      Reply reply = db.call(operation, body);
      if (!reply.isOk()) {
        assertThat(reply.json().findValuesAsText("reason")).containsExactly(reason);
        return count;
      }
    }
    throw new AssertionError("never throttled");
  }

  @Test
  void unusedCapacityIsSavedForFiveMinutes() {
    provision(2, 1, "");
    String reason = "TableReadProvisionedThroughputExceeded";
    assertThat(served(GET_ITEM, GET, reason)).isEqualTo(2);
    db.advance(Duration.ofSeconds(10));
    assertThat(served(GET_ITEM, GET.replace("true", "false"), reason)).isEqualTo(40);
    db.advance(Duration.ofHours(1));
    assertThat(served(GET_ITEM, GET, reason)).isEqualTo(600);
    db.put("items", "a", 0, "");
  }

  @Test
  void oneKeyGetsOnePartitionsWorthHoweverLargeTheTable() {
    db.create("items", "");
    String put =
        "{TableName:'items', Item:"
            + item("a", 0, "v:{S:'" + "x".repeat(100 * 1024 - 100) + "'}")
            + "}";
    assertThat(served(PUT_ITEM, put, "TableWriteKeyRangeThroughputExceeded")).isEqualTo(1000 / 100);
    assertThat(served(GET_ITEM, GET, "TableReadKeyRangeThroughputExceeded")).isEqualTo(3000 / 25);
    assertThat(db.error(GET_ITEM, GET)).startsWith("ThrottlingException");
    assertThat(IntStream.range(0, 10))
        .anyMatch(i -> db.call(GET_ITEM, GET.replace("'a'", "'k" + i + "'")).isOk());
  }

  @Test
  void anOnDemandMaximumHolds() {
    db.create("items", "OnDemandThroughput:{MaxReadRequestUnits:5}");
    assertThat(served(GET_ITEM, GET, "TableReadMaxOnDemandThroughputExceeded")).isEqualTo(5);
  }

  @Test
  void aSpentIndexHoldsBackOnlyWritesThatTouchIt() {
    String index = index("byG", key("g"), "ALL").replaceFirst("\\{", "{" + units(1, 1) + ",");
    provision(
        100,
        100,
        ", AttributeDefinitions:"
            + definitions("p:S", "s:N", "g:N")
            + ", GlobalSecondaryIndexes:["
            + index
            + "]");
    String update =
        "{TableName:'items', Key:"
            + item("a", 0, "")
            + ", UpdateExpression:'ADD g :1', ExpressionAttributeValues:{':1':{N:'1'}}}";
    assertThat(served(UPDATE_ITEM, update, "IndexWriteProvisionedThroughputExceeded")).isEqualTo(1);
    db.put("items", "b", 0, "");
    assertThat(db.get("items", "a", 0).at("/g/N").asText()).isEqualTo("1");
  }

  @Test
  void batchesArePartialAndFailOnlyIfNothingIsDone() {
    provision(2, 2, "");
    List<String> keys = IntStream.range(0, 3).mapToObj(s -> item("a", s, "")).toList();
    List<String> puts = keys.stream().map(key -> "{PutRequest:{Item:" + key + "}}").toList();
    String write = "{RequestItems:{items:" + puts + "}}";
    String read = "{RequestItems:{items:{ConsistentRead:true, Keys:" + keys + "}}}";
    assertThat(db.ok(BATCH_WRITE_ITEM, write))
        .isEqualTo(json("{UnprocessedItems:{items:[" + puts.get(2) + "]}}"));
    assertThat(db.ok(BATCH_GET_ITEM, read))
        .isEqualTo(
            json(
                "{Responses:{items:"
                    + keys.subList(0, 2)
                    + "}, UnprocessedKeys:{items:{ConsistentRead:true, Keys:["
                    + keys.get(2)
                    + "]}}}"));
    assertThat(db.error(BATCH_WRITE_ITEM, write)).startsWith("ProvisionedThroughputExceeded");
    assertThat(db.error(BATCH_GET_ITEM, read)).startsWith("ProvisionedThroughputExceeded");
    assertThat(
            db.error(
                TRANSACT_WRITE_ITEMS,
                "{TransactItems:[{Put:{TableName:'items', Item:" + keys.get(0) + "}}]}"))
        .endsWith("[ProvisionedThroughputExceeded]");
  }

  @Test
  void aTransactionDoesNotThrottleItself() {
    provision(1, 1, "");
    List<String> puts =
        IntStream.range(0, 3)
            .mapToObj(s -> "{Put:{TableName:'items', Item:" + item("a", s, "") + "}}")
            .toList();
    assertThat(committed(TRANSACT_WRITE_ITEMS, puts)).isEqualTo(1);
    assertThat(
            committed(
                TRANSACT_GET_ITEMS,
                puts.stream()
                    .map(put -> put.replace("Put", "Get").replace("Item:", "Key:"))
                    .toList()))
        .isEqualTo(1);
  }

  private long committed(Operation transaction, List<String> actions) {
    return IntStream.range(0, 3)
        .filter(i -> db.call(transaction, "{TransactItems:" + actions + "}").isOk())
        .count();
  }

  @Test
  void raisedThroughputGetsItsPartitions() {
    provision(1, 1, "");
    db.ok(UPDATE_TABLE, "{TableName:'items', " + units(3000, 2000) + "}");
    eventually(
        () -> {
          db.advance(Duration.ofSeconds(1));
          assertThat(db.store().partitions()).hasSize(3);
        });
  }
}
