package dev.flywheel.store.read;

import static dev.flywheel.protocol.Operation.PUT_ITEM;
import static dev.flywheel.protocol.Operation.QUERY;
import static dev.flywheel.store.TestStore.definitions;
import static dev.flywheel.store.TestStore.index;
import static dev.flywheel.store.TestStore.json;
import static dev.flywheel.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.store.StoreTestBase;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which start keys a query takes, and which last keys it gives, as measured on DynamoDB. */
class StartKeyTest extends StoreTestBase {
  private static final Map<String, String> REFUSALS =
      Map.of(
          "range", "The provided starting key does not match the range key predicate",
          "invalid", "The provided exclusive start key is invalid",
          "outside",
              "The provided starting key is outside query boundaries based on provided conditions",
          "restart", "The query can return at most one row and cannot be restarted");

  @BeforeEach
  void putOnePartition() {
    db.create(
        "words",
        "AttributeDefinitions:%s, GlobalSecondaryIndexes:[%s]"
            .formatted(definitions("p:S", "s:S"), index("same", key("p", "s"), "ALL")));
    for (String word : List.of("ant", "bee", "been", "cow", "dog")) {
      db.ok(PUT_ITEM, "{TableName:'words', Item:{p:{S:'here'}, s:{S:'" + word + "'}}}");
    }
  }

  @ParameterizedTest
  @CsvSource({
    // The condition on :bee and :cow, forward, the start key, and the answers of table and index.
    "s <= :cow, true, here/cow, range, 0",
    "s <= :cow, false, here/cow, 3, 3",
    "s < :cow, true, here/cow, range, range",
    "s >= :bee, false, here/bee, range, 0",
    "s >= :bee, true, here/bee, 3, 3",
    "s BETWEEN :bee AND :cow, true, here/cow, range, 0",
    "s BETWEEN :bee AND :cow, false, here/bee, range, 0",
    "s BETWEEN :bee AND :cow, true, here/bee, 2, 2",
    "s = :cow, true, here/cow, invalid, 0",
    "s = :cow, false, here/ant, range, range",
    "'begins_with(s, :bee)', true, here/bee, 1, 1",
    "'begins_with(s, :bee)', false, here/bee, outside, 0",
    "s >= :bee, true, there/cow, restart, restart",
    "s >= :bee, true, there/ant, range, range",
    "s = :cow, true, there/cow, restart, restart",
    "s <= :cow, true, there/cow, range, restart",
    "'', true, there/cow, outside, outside"
  })
  void aStartKeyMustLeaveRoomForAnotherRow(
      String condition, boolean forward, String start, String onTable, String onIndex) {
    ObjectNode query = query(condition, forward);
    query.set(
        "ExclusiveStartKey",
        json("{p:{S:'%s'}, s:{S:'%s'}}".formatted((Object[]) start.split("/", -1))));

    assertThat(answer(query)).isEqualTo(REFUSALS.getOrDefault(onTable, onTable));
    assertThat(answer(query.put("IndexName", "same")))
        .isEqualTo(REFUSALS.getOrDefault(onIndex, onIndex));
  }

  @ParameterizedTest
  @CsvSource({
    "s <= :cow, true, 4, false",
    "s >= :cow, false, 2, false",
    "s BETWEEN :bee AND :cow, true, 3, false",
    "s BETWEEN :bee AND :cow, false, 3, false",
    "s = :cow, true, 1, false",
    "'begins_with(s, :bee)', false, 2, false",
    "'begins_with(s, :bee)', true, 2, true",
    "s < :cow, true, 3, true",
    "s >= :cow, true, 2, true"
  })
  void aTablesPageThatEndsOnTheFarBoundHasNoLastKey(
      String condition, boolean forward, int rows, boolean hasLastKey) {
    ObjectNode query = query(condition, forward).put("Limit", rows);
    ObjectNode page = db.ok(QUERY, query.toString());

    assertThat(page.path("Count").asInt()).isEqualTo(rows);
    assertThat(page.has("LastEvaluatedKey")).isEqualTo(hasLastKey);
    assertThat(db.all(QUERY, query.put("IndexName", "same").toString())).hasSize(rows);
  }

  @Test
  void aTableWithoutASortKeyGivesNoLastKeyAndTakesNoStartKey() {
    db.create(
        "plain", "KeySchema:%s, AttributeDefinitions:%s".formatted(key("p"), definitions("p:S")));
    db.ok(PUT_ITEM, "{TableName:'plain', Item:{p:{S:'here'}}}");
    ObjectNode query = query("", true).put("TableName", "plain").put("Limit", 1);

    assertThat(db.ok(QUERY, query.toString()).has("LastEvaluatedKey")).isFalse();
    for (String start : List.of("here", "there")) {
      query.set("ExclusiveStartKey", json("{p:{S:'" + start + "'}}"));
      assertThat(answer(query)).isEqualTo(REFUSALS.get("invalid"));
    }
  }

  @ParameterizedTest
  @CsvSource({"TRUE, ant", "yes, ant", "1, ant", "false, dog", "No, dog", "0, dog"})
  void theDirectionMayBeGivenAsText(String forward, String first) {
    ObjectNode query =
        query("", true).put("ScanIndexForward", forward).put("ConsistentRead", forward);

    assertThat(db.ok(QUERY, query.toString()).at("/Items/0/s/S").asText()).isEqualTo(first);
    assertThat(db.error(QUERY, query.put("ScanIndexForward", "maybe").toString()))
        .startsWith("SerializationException");
  }

  /** The number of rows, or the error's message. */
  private String answer(ObjectNode query) {
    ObjectNode reply = db.call(QUERY, query.toString()).json();
    return reply.path(reply.has("Count") ? "Count" : "message").asText();
  }

  private static ObjectNode query(String condition, boolean forward) {
    ObjectNode query = json("{TableName:'words', ExpressionAttributeValues:{':p':{S:'here'}}}");
    for (String word : List.of("bee", "cow")) {
      if (condition.contains(":" + word)) {
        query.withObjectProperty("ExpressionAttributeValues").putObject(":" + word).put("S", word);
      }
    }
    return query
        .put("KeyConditionExpression", condition.isEmpty() ? "p = :p" : "p = :p AND " + condition)
        .put("ScanIndexForward", forward);
  }
}
