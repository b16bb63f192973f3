package dev.flywheel.store.write;

import static dev.flywheel.protocol.Operation.SCAN;
import static dev.flywheel.protocol.Operation.UPDATE_TIME_TO_LIVE;
import static dev.flywheel.store.TestStore.at;
import static dev.flywheel.store.TestStore.index;
import static dev.flywheel.store.TestStore.json;
import static dev.flywheel.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.value.ValueJson;
import dev.flywheel.store.RecordingListener;
import dev.flywheel.store.StoreTestBase;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ExpiryTest extends StoreTestBase {
  private static final String TTL =
      "{TableName:'items', TimeToLiveSpecification:{AttributeName:'t', Enabled:%s}}";

  @Test
  void onlyExpiredItemsGoAndTheyGoFromEverywhere() throws IOException {
    db.create("items", STREAM + ", GlobalSecondaryIndexes:[" + index("byS", key("s"), "ALL") + "]");
    db.put("items", "older than the setting", 0, in(10));
    db.ok(UPDATE_TIME_TO_LIVE, TTL.formatted(true));
    db.put("items", "due", 0, in(20));
    db.put("items", "postponed", 0, in(10));
    db.put("items", "postponed", 0, in(1000));
    db.put("items", "cleared", 0, in(10));
    db.put("items", "cleared", 0, "");
    db.put("items", "six years ago", 0, in(-6 * 365 * 86_400L));
    db.put("items", "text", 0, "t:{S:'1'}");
    db.put("items", "huge", 0, "t:{N:'1e100'}");
    db.restart();
    List<ItemChange> heard = new CopyOnWriteArrayList<>();
    db.store().listen(new RecordingListener(heard, new ArrayList<>()));
    JsonNode due = db.get("items", "due", 0);

    db.advance(Duration.ofSeconds(21));
    eventually(() -> assertThat(heard).hasSize(2));

    assertThat(heard.get(1).key().get("pk")).isEqualTo(ValueJson.readItem(due).get("pk"));
    assertThat(heard.get(1).newImage()).isEqualTo(ItemChange.Image.ABSENT);
    for (String scan : List.of("{TableName:'items'}", "{TableName:'items', IndexName:'byS'}")) {
      assertThat(at(db.all(SCAN, scan), "/p/S"))
          .containsExactlyInAnyOrder("postponed", "cleared", "six years ago", "text", "huge");
    }
    assertThat(db.records(db.describe("items").path("LatestStreamArn").asText()))
        .filteredOn(record -> record.has("userIdentity"))
        .hasSize(2)
        .allMatch(
            r ->
                r.get("userIdentity")
                        .equals(json("{Type:'Service', PrincipalId:'dynamodb.amazonaws.com'}"))
                    && r.get("eventName").asText().equals("REMOVE"));

    db.put("items", "born expired", 0, in(-500));
    eventually(() -> assertThat(heard).hasSize(3));
  }

  @Test
  void aBacklogIsClearedButNotInATableThatDisabledIt() {
    for (String table : List.of("items", "other")) {
      db.create(table, "");
      db.ok(UPDATE_TIME_TO_LIVE, TTL.formatted(true).replace("items", table));
    }
    db.put("items", "a", 0, in(5));
    db.ok(UPDATE_TIME_TO_LIVE, TTL.formatted(false));
    assertThat(db.error(UPDATE_TIME_TO_LIVE, TTL.formatted(false))).contains("already disabled");
    IntStream.range(0, 250).forEach(s -> db.put("other", "a", s, in(5)));
    db.advance(Duration.ofSeconds(6));
    eventually(() -> assertThat(db.all(SCAN, "{TableName:'other'}")).isEmpty());
    assertThat(db.get("items", "a", 0)).hasSize(3);
  }

  private String in(long seconds) {
    return "t:{N:'" + (db.epochSecond() + seconds) + "'}";
  }
}
