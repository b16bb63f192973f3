package dev.flywheel.store.read;

import static dev.flywheel.protocol.Operation.BATCH_GET_ITEM;
import static dev.flywheel.protocol.Operation.PUT_ITEM;
import static dev.flywheel.protocol.Operation.QUERY;
import static dev.flywheel.protocol.Operation.SCAN;
import static dev.flywheel.store.TestStore.definitions;
import static dev.flywheel.store.TestStore.item;
import static dev.flywheel.store.TestStore.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.ValueJson;
import dev.flywheel.store.StoreTestBase;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueryTest extends StoreTestBase {
  private static final Map<AttributeType, List<String>> SORT_KEYS =
      Map.of(
          AttributeType.N,
          List.of(
              "-9.9e125",
              "-100",
              "-12",
              "-1.25",
              "-1.2",
              "-1",
              "-1e-130",
              "0",
              "1e-130",
              "0.5",
              "1",
              "1.2",
              "1.25",
              "9",
              "10",
              "9.9e125"),
          AttributeType.S,
          List.of("\0", "\0\0", "a", "a\0", "a\0b", "a\1", "ab", "b", "é", "\uffff", "😀"),
          AttributeType.B,
          List.of("AA==", "AAA=", "AP8=", "AQ==", "fw==", "gA==", "/w==", "/wA=", "//8="));

  @ParameterizedTest
  @ValueSource(strings = {"N", "S", "B"})
  void everyKeyConditionSelectsWhatTheSameFilterDoesInOrder(String typeName) {
    AttributeType type = AttributeType.valueOf(typeName);
    db.create("items", "AttributeDefinitions:" + definitions("p:S", "s:" + type));
    List<JsonNode> ascending =
        SORT_KEYS.get(type).stream()
            .<JsonNode>map(t -> ValueJson.write(ValueJson.readScalar(type, t)))
            .toList();
    for (JsonNode value : ascending) {
      db.ok(PUT_ITEM, "{TableName:'items', Item:{p:{S:'a'}, s:" + value + "}}");
      db.ok(PUT_ITEM, "{TableName:'items', Item:{p:{S:'a\\u0000'}, s:" + value + "}}");
    }
    for (JsonNode value : ascending) {
      for (String test :
          List.of(
              "s = :v",
              "s < :v",
              "s <= :v",
              "s > :v",
              ":v <= s",
              "s BETWEEN :v AND :v",
              "begins_with(s, :v)")) {
        if (type == AttributeType.N && test.startsWith("begins")) {
          continue;
        }
        String rest =
            "Expression:'p = :p AND "
                + test
                + "', TableName:'items', ExpressionAttributeValues:{':p':{S:'a'}, ':v':"
                + value
                + "}";
        List<JsonNode> expected = db.all(SCAN, "{Filter" + rest + "}");
        assertThat(expected)
            .isSortedAccordingTo(Comparator.comparing(item -> ascending.indexOf(item.get("s"))));
        assertThat(db.all(QUERY, "{KeyCondition" + rest + ", Limit:3}")).isEqualTo(expected);
        Collections.reverse(expected);
        assertThat(db.all(QUERY, "{KeyCondition" + rest + ", Limit:3, ScanIndexForward:false}"))
            .isEqualTo(expected);
      }
    }
  }

  @Test
  void aPageEndsAtItsLimitOrAMegabyteBeforeFiltering() {
    db.create("items", "");
    IntStream.range(0, 5)
        .forEach(s -> db.put("items", "a", s, "v:{S:'" + "x".repeat(300_000) + "'}"));
    ObjectNode page =
        db.ok(
            SCAN,
            "{TableName:'items', FilterExpression:'attribute_exists(gone)', ReturnConsumedCapacity:'TOTAL'}");
    assertThat(page)
        .isEqualTo(
            json(
                "{Items:[], Count:0, ScannedCount:4, LastEvaluatedKey:"
                    + item("a", 3, "")
                    + ", ConsumedCapacity:{TableName:'items', CapacityUnits:146.5}}"));
    assertThat(
            db.ok(
                SCAN,
                "{TableName:'items', Select:'COUNT', Limit:1, ExclusiveStartKey:"
                    + item("a", 3, "")
                    + "}"))
        .isEqualTo(json("{Count:1, ScannedCount:1, LastEvaluatedKey:" + item("a", 4, "") + "}"));
  }

  @Test
  void segmentsShareOutATableExactly() {
    db.create("items", "");
    IntStream.range(0, 100).forEach(i -> db.put("items", "k" + i, 0, ""));
    List<JsonNode> all = new ArrayList<>();
    for (int segment = 0; segment < 3; segment++) {
      List<JsonNode> part =
          db.all(SCAN, "{TableName:'items', Limit:7, TotalSegments:3, Segment:" + segment + "}");
      assertThat(part.size()).isBetween(15, 55);
      all.addAll(part);
    }
    assertThat(all).hasSize(100).doesNotHaveDuplicates();
    assertThat(
            db.error(
                SCAN,
                "{TableName:'items', TotalSegments:3, Segment:2, ExclusiveStartKey:"
                    + all.get(0)
                    + "}"))
        .contains("correct Segment");
  }

  @Test
  void aQueryRefusesAForeignStartKeyAndAFilterOnItsKey() {
    db.create("items", "");
    String query =
        "{TableName:'items', KeyConditionExpression:'p = :p AND s > :s', ExpressionAttributeValues:{':p':{S:'a'}, ':s':{N:'5'}}, ";
    assertThat(db.error(QUERY, query + "ExclusiveStartKey:" + item("b", 6, "") + "}"))
        .contains("cannot be restarted");
    assertThat(db.error(QUERY, query + "ExclusiveStartKey:" + item("a", 5, "") + "}"))
        .contains("range key predicate");
    assertThat(db.error(QUERY, query + "ExclusiveStartKey:" + item("a", 6, "x:{N:'1'}") + "}"))
        .contains("starting key is invalid");
    assertThat(db.error(QUERY, query + "FilterExpression:'s < :s'}"))
        .contains("Primary key attribute: s");
  }

  @Test
  void aBatchGetLeavesWhatExceedsSixteenMegabytesUnprocessed() {
    db.create("items", "");
    IntStream.range(0, 54)
        .forEach(s -> db.put("items", "a", s, "v:{S:'" + "x".repeat(300 * 1024) + "'}"));
    List<String> keys = IntStream.range(0, 54).mapToObj(s -> item("a", s, "")).toList();
    ObjectNode reply =
        db.ok(BATCH_GET_ITEM, "{RequestItems:{items:{ConsistentRead:true, Keys:" + keys + "}}}");
    assertThat(reply.at("/Responses/items").size()).isEqualTo(52);
    assertThat(reply.path("UnprocessedKeys"))
        .isEqualTo(json("{items:{ConsistentRead:true, Keys:" + keys.subList(52, 54) + "}}"));
  }
}
