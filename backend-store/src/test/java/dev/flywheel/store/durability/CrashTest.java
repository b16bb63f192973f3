package dev.flywheel.store.durability;

import static dev.flywheel.protocol.Operation.DELETE_TABLE;
import static dev.flywheel.protocol.Operation.LIST_TABLES;
import static dev.flywheel.protocol.Operation.SCAN;
import static dev.flywheel.store.TestStore.definitions;
import static dev.flywheel.store.TestStore.index;
import static dev.flywheel.store.TestStore.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.store.StoreTestBase;
import java.io.BufferedReader;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Kills {@link CrashWorkload} at random moments. {@code -Dflywheel.crashRounds} says how often. */
class CrashTest extends StoreTestBase {
  private static final int ROUNDS = Integer.getInteger("flywheel.crashRounds", 3);

  /** Rounds build on each other's tables, but not for so long that checking them gets slow. */
  private static final int ROUNDS_PER_TABLE = 4;

  @Test
  void nothingAcknowledgedIsLostAndNothingIsTorn() throws Exception {
    Random random = new Random(1);
    Map<String, Long> promised = new HashMap<>();

    for (int round = 0; round < ROUNDS; round++) {
      if (round % ROUNDS_PER_TABLE == 0) {
        promised.clear();
        createTables();
      }
      db.close();
      for (String line : runAndKill(round, 50 + random.nextInt(500))) {
        assertThat(line).matches("holds \\S+ \\d+");
        List<String> words = List.of(line.split(" ", -1));
        promised.merge(words.get(1), Long.parseLong(words.get(2)), Math::max);
      }
      db.restart();
      Map<String, JsonNode> items = byKey(db.all(SCAN, "{TableName:'items'}"));
      promised.forEach(
          (key, n) ->
              assertThat(items.getOrDefault(key, Json.object()).at("/n/N").asLong(-1))
                  .as(key)
                  .isGreaterThanOrEqualTo(n));
      assertBalancesFollowReceipts(items.values());
      assertIndexesAgree(items);
      assertStreamAgrees(items);
      assertThat(db.store().partitions()).hasSizeGreaterThan(2);
    }
  }

  private void createTables() {
    db.ok(LIST_TABLES, "{}")
        .path("TableNames")
        .forEach(name -> db.ok(DELETE_TABLE, "{TableName:" + name + "}"));
    db.create("accounts", "");
    db.create(
        "items",
        STREAM
            + ", AttributeDefinitions:"
            + definitions("p:S", "s:N", "g:N")
            + ", GlobalSecondaryIndexes:["
            + index("early", key("g"), "ALL")
            + "]");
  }

  /** Returns what the workload printed until it was killed, this long after it was ready. */
  private List<String> runAndKill(int round, int millis) throws Exception {
    Process child = ChildJvm.start(List.of(), CrashWorkload.class, folder, round);
    try (BufferedReader output = child.inputReader(UTF_8)) {
      List<String> early =
          output.lines().takeWhile(line -> !line.equals(CrashWorkload.READY)).toList();
      // Through the handle, which leaves the pipe open for what has not been read yet.
      CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS)
          .execute(child.toHandle()::destroyForcibly);
      return Stream.concat(early.stream(), output.lines()).toList();
    } finally {
      child.destroyForcibly().waitFor();
    }
  }

  private void assertBalancesFollowReceipts(Collection<JsonNode> items) {
    long[] balances = new long[CrashWorkload.ACCOUNTS];
    for (JsonNode item : items) {
      if (item.has("payer")) {
        balances[item.at("/payer/N").asInt()] -= item.at("/n/N").asLong();
        balances[item.at("/payee/N").asInt()] += item.at("/n/N").asLong();
      }
    }
    for (int account = 0; account < balances.length; account++) {
      assertThat(db.get("accounts", "a" + account, 0).at("/n/N").asLong())
          .isEqualTo(balances[account]);
    }
  }

  private void assertIndexesAgree(Map<String, JsonNode> items) {
    eventually(
        () ->
            assertThat(db.describe("items").findValuesAsText("IndexStatus"))
                .containsOnly("ACTIVE"));
    Map<String, JsonNode> indexed =
        byKey(items.values().stream().filter(item -> item.has("g")).toList());
    JsonNode table = db.describe("items");
    assertThat(table.path("ItemCount").asInt()).isEqualTo(items.size());
    for (JsonNode index : table.path("GlobalSecondaryIndexes")) {
      assertThat(
              byKey(db.all(SCAN, "{TableName:'items', IndexName:" + index.path("IndexName") + "}")))
          .isEqualTo(indexed);
      assertThat(index.path("ItemCount").asInt()).isEqualTo(indexed.size());
    }
  }

  private void assertStreamAgrees(Map<String, JsonNode> items) {
    Map<String, JsonNode> replayed = new HashMap<>();
    for (JsonNode record : db.records(db.describe("items").path("LatestStreamArn").asText())) {
      JsonNode change = record.path("dynamodb");
      assertThat(replayed.put(change.at("/Keys/p/S").asText(), change.get("NewImage")))
          .isEqualTo(change.get("OldImage"));
    }
    assertThat(replayed).isEqualTo(items);
  }

  /** Fails if a key repeats. */
  private static Map<String, JsonNode> byKey(List<JsonNode> items) {
    return items.stream().collect(Collectors.toMap(item -> item.at("/p/S").asText(), item -> item));
  }
}
