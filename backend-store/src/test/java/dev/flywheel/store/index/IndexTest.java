package dev.flywheel.store.index;

import static dev.flywheel.protocol.Operation.DELETE_ITEM;
import static dev.flywheel.protocol.Operation.PUT_ITEM;
import static dev.flywheel.protocol.Operation.QUERY;
import static dev.flywheel.protocol.Operation.SCAN;
import static dev.flywheel.protocol.Operation.UPDATE_ITEM;
import static dev.flywheel.protocol.Operation.UPDATE_TABLE;
import static dev.flywheel.store.TestStore.at;
import static dev.flywheel.store.TestStore.definitions;
import static dev.flywheel.store.TestStore.index;
import static dev.flywheel.store.TestStore.item;
import static dev.flywheel.store.TestStore.json;
import static dev.flywheel.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Reply;
import dev.flywheel.store.RecordingListener;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.store.StoreTestBase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class IndexTest extends StoreTestBase {
  private static final String WITH_G = "AttributeDefinitions:" + definitions("p:S", "s:N", "g:S");
  private static final String BY_G = index("byG", key("g"), "KEYS_ONLY");
  private static final String SCAN_BY_G = "{TableName:'items', IndexName:'byG', Limit:50}";

  @Override
  protected StoreSettings adjust(StoreSettings defaults) {
    return defaults.withItemCollectionLimit(10_000);
  }

  @Test
  void entriesFollowTheirItemsAndCostWhatTheyChange() {
    db.create("items", WITH_G + ", GlobalSecondaryIndexes:[" + BY_G + "]");
    assertThat(indexUnits("")).isZero();
    assertThat(indexUnits("g:{S:'x'}")).isEqualTo(1);
    assertThat(indexUnits("g:{S:'x'}, v:{N:'1'}")).isZero();
    assertThat(indexUnits("g:{S:'y'}, v:{N:'1'}")).isEqualTo(2);
    assertThat(db.all(SCAN, SCAN_BY_G)).containsExactly(json(item("a", 1, "g:{S:'y'}")));
    assertThat(indexUnits("v:{N:'1'}")).isEqualTo(1);
    assertThat(db.all(SCAN, SCAN_BY_G)).isEmpty();
    assertThat(db.error(PUT_ITEM, "{TableName:'items', Item:" + item("a", 1, "g:{N:'1'}") + "}"))
        .contains("Type mismatch for Index Key g");
    assertThat(db.error(SCAN, "{TableName:'items', IndexName:'byG', ProjectionExpression:'v'}"))
        .contains("does not project [v]");
    assertThat(db.error(SCAN, "{TableName:'items', IndexName:'byG', ConsistentRead:true}"))
        .contains("Consistent reads");
  }

  @Test
  void aLocalIndexFetchesWhatItDoesNotProjectButCannotFilterOnIt() {
    createWithLocalIndex();
    db.put("items", "a", 1, "g:{S:'x'}, v:{N:'7'}");
    String query =
        "{TableName:'items', IndexName:'byG', KeyConditionExpression:'p = :p', ExpressionAttributeValues:{':p':{S:'a'}}, ";
    assertThat(db.all(QUERY, query + "Select:'ALL_ATTRIBUTES'}"))
        .containsExactly(db.get("items", "a", 1));
    ObjectNode reply =
        db.ok(
            QUERY,
            query
                + "ProjectionExpression:'v', ConsistentRead:true, ReturnConsumedCapacity:'INDEXES'}");
    assertThat(reply.at("/Items/0")).isEqualTo(json("{v:{N:'7'}}"));
    assertThat(reply.path("ConsumedCapacity"))
        .isEqualTo(
            json(
                "{TableName:'items', CapacityUnits:2.0, Table:{CapacityUnits:1.0}, LocalSecondaryIndexes:{byG:{CapacityUnits:1.0}}}"));
    assertThat(db.error(QUERY, query + "FilterExpression:'attribute_exists(v)'}"))
        .contains("filter attributes: [v]");
  }

  @Test
  void aFullItemCollectionRefusesGrowthUntilItShrinks() throws IOException {
    createWithLocalIndex();
    String large = "v:{S:'" + "x".repeat(6000) + "'}";
    db.put("items", "a", 1, large);
    db.put("items", "b", 1, large);
    db.restart();
    String put =
        "{TableName:'items', ReturnItemCollectionMetrics:'SIZE', Item:" + item("a", 2, large) + "}";
    assertThat(db.error(PUT_ITEM, put)).startsWith("ItemCollectionSizeLimitExceeded");
    db.put("items", "a", 1, "");
    assertThat(db.ok(PUT_ITEM, put))
        .isEqualTo(
            json(
                "{ItemCollectionMetrics:{ItemCollectionKey:{p:{S:'a'}}, SizeEstimateRangeGB:[0.0, 1.0]}}"));
  }

  @Test
  void aMultiAttributeKeyIsQueriedFromLeftToRight() {
    String key = key("a", "b", "c", "d").replaceFirst("RANGE", "HASH");
    db.create(
        "items",
        "AttributeDefinitions:"
            + definitions("p:S", "s:N", "a:N", "b:N", "c:N", "d:N")
            + ", GlobalSecondaryIndexes:["
            + index("multi", key, "ALL")
            + "]");
    for (int i = 15; i >= 0; i--) {
      db.put(
          "items",
          "k",
          i,
          "a:{N:'%d'}, b:{N:'%d'}, c:{N:'%d'}, d:{N:'%d'}"
              .formatted(i >> 3, (i >> 2) & 1, (i >> 1) & 1, i & 1));
    }
    String query =
        "{TableName:'items', IndexName:'multi', Limit:1, ExpressionAttributeValues:{':1':{N:'1'}}, KeyConditionExpression:'a = :1";
    assertThat(at(db.all(QUERY, query + " AND b = :1'}"), "/s/N"))
        .containsExactly("12", "13", "14", "15");
    assertThat(at(db.all(QUERY, query + " AND b = :1 AND c < :1'}"), "/s/N"))
        .containsExactly("12", "13");
    assertThat(at(db.all(QUERY, query + " AND d >= :1 AND c = :1 AND b = :1'}"), "/s/N"))
        .containsExactly("15");
    assertThat(db.error(QUERY, query + "'}")).contains("HASH");
    assertThat(db.error(QUERY, query + " AND b = :1 AND d = :1'}")).contains("RANGE");
    assertThat(db.error(QUERY, query + " AND b = :1 AND c > :1 AND d = :1'}")).contains("RANGE");
  }

  @Test
  void aBackfillKeepsUpWithWritesAndSkipsInvalidKeys() {
    List<String> changed = new CopyOnWriteArrayList<>();
    db.store().listen(new RecordingListener(new ArrayList<>(), changed));
    db.create("items", "");
    db.put("items", "mistyped", 0, "g:{N:'1'}");
    db.put("items", "empty", 0, "g:{S:''}");
    Random random = new Random(1);
    writeRandomly(random, 2000);
    db.ok(
        UPDATE_TABLE,
        "{TableName:'items', " + WITH_G + ", GlobalSecondaryIndexUpdates:[{Create:" + BY_G + "}]}");
    while (changed.isEmpty()) {
      writeRandomly(random, 50);
    }
    assertThat(changed).containsExactly("items");
    List<JsonNode> expected =
        db.all(
            SCAN,
            "{TableName:'items', FilterExpression:'g >= :x', ExpressionAttributeValues:{':x':{S:'x'}}}");
    assertThat(new HashSet<>(db.all(SCAN, SCAN_BY_G)))
        .isEqualTo(new HashSet<>(expected))
        .isNotEmpty();
    assertThat(db.describe("items").at("/GlobalSecondaryIndexes/0/ItemCount").asInt())
        .isEqualTo(expected.size());
    db.ok(
        UPDATE_ITEM,
        "{TableName:'items', Key:" + item("mistyped", 0, "") + ", UpdateExpression:'SET v = s'}");

    db.ok(
        UPDATE_TABLE,
        "{TableName:'items', GlobalSecondaryIndexUpdates:[{Delete:{IndexName:'byG'}}]}");
    assertThat(db.error(SCAN, SCAN_BY_G)).contains("does not have the specified index");
    assertThat(db.describe("items").path("AttributeDefinitions")).hasSize(2);
  }

  private void writeRandomly(Random random, int count) {
    List<CompletableFuture<Reply>> replies = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String p = "k" + random.nextInt(1500);
      replies.add(
          random.nextInt(5) == 0
              ? db.send(DELETE_ITEM, "{TableName:'items', Key:" + item(p, 0, "") + "}")
              : db.send(
                  PUT_ITEM,
                  "{TableName:'items', Item:"
                      + item(p, 0, "g:{S:'x" + random.nextInt(3) + "'}")
                      + "}"));
    }
    assertThat(replies).allMatch(reply -> reply.join().isOk());
  }

  private void createWithLocalIndex() {
    db.create(
        "items",
        WITH_G + ", LocalSecondaryIndexes:[" + index("byG", key("p", "g"), "KEYS_ONLY") + "]");
  }

  private int indexUnits(String attributes) {
    return db.ok(
            PUT_ITEM,
            "{TableName:'items', ReturnConsumedCapacity:'INDEXES', Item:"
                + item("a", 1, attributes)
                + "}")
        .at("/ConsumedCapacity/GlobalSecondaryIndexes/byG/CapacityUnits")
        .asInt();
  }
}
