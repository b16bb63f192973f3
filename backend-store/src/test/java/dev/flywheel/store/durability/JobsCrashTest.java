package dev.flywheel.store.durability;

import static dev.flywheel.protocol.Operation.DELETE_TABLE;
import static dev.flywheel.protocol.Operation.DESCRIBE_IMPORT;
import static dev.flywheel.protocol.Operation.IMPORT_TABLE;
import static dev.flywheel.protocol.Operation.LIST_BACKUPS;
import static dev.flywheel.protocol.Operation.LIST_IMPORTS;
import static dev.flywheel.protocol.Operation.RESTORE_TABLE_FROM_BACKUP;
import static dev.flywheel.protocol.Operation.UPDATE_TABLE;
import static dev.flywheel.store.TestStore.item;
import static dev.flywheel.store.TestStore.json;
import static dev.flywheel.store.TestStore.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.store.FeatureSettings;
import dev.flywheel.store.LocalServer;
import dev.flywheel.store.StoreTestBase;
import dev.flywheel.store.trigger.TriggerSettings;
import java.io.BufferedReader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Kills {@link JobsWorkload} at random moments. {@code -Dflywheel.crashRounds} says how often. */
class JobsCrashTest extends StoreTestBase {
  private static final int ROUNDS = Integer.getInteger("flywheel.crashRounds", 2);
  private static final int ITEMS = 8000;

  private final List<Integer> delivered = new CopyOnWriteArrayList<>();

  static FeatureSettings withTrigger(FeatureSettings settings, URI function) {
    settings.triggers = List.of(TriggerSettings.of("items", function));
    return settings;
  }

  static String importing(String table) {
    return "{InputFormat:'CSV', S3BucketSource:{S3Bucket:'files'}, TableCreationParameters:{TableName:'%s', BillingMode:'PAY_PER_REQUEST', KeySchema:%s, %s}}"
        .formatted(table, key("p", "s"), INDEXED);
  }

  @Test
  void restoresBackupsImportsAndTriggersGoOnAfterACrash() throws Exception {
    Path bucket = Files.createDirectories(folder.resolve("buckets/files"));
    for (int file = 0; file < 2; file++) {
      Files.writeString(
          bucket.resolve("part" + file),
          "p,s,g\nbad,x,1\n"
              + IntStream.range(file * ITEMS / 2, (file + 1) * ITEMS / 2)
                  .mapToObj(i -> "k" + i + ",0," + i % 7 + "\n")
                  .collect(Collectors.joining()));
    }
    db.ok(IMPORT_TABLE, importing("items"));
    Set<JsonNode> base = db.items("items");
    db.ok(UPDATE_TABLE, "{TableName:'items', " + STREAM + "}");
    db.enableRecovery("items");
    Random random = new Random(1);
    int cutShort = 0;
    try (LocalServer function =
        new LocalServer(
            (exchange, event) -> {
              event.findValues("NewImage").forEach(item -> delivered.add(item.at("/n/N").asInt()));
              return Reply.ok(Json.object());
            })) {
      withTrigger(features, function.uri());
      for (int round = 0; round < ROUNDS; round++) {
        db.close();
        int first = round * 1000;
        List<String> accepted = runAndKill(function.uri(), round, 150 + random.nextInt(400));
        db.restart();
        cutShort +=
            db.describe("imported" + (first + 3)).path("TableStatus").asText().equals("CREATING")
                ? 1
                : 0;

        db.ok(
            RESTORE_TABLE_FROM_BACKUP,
            "{TargetTableName:'backup"
                + (first + 2)
                + "', BackupArn:"
                + db.settled(LIST_BACKUPS, "{}").findValues("BackupArn").get(round)
                + "}");
        assertHolds("restored" + (first + 1), base, first + 1);
        assertHolds("backup" + (first + 2), base, first + 2);
        assertHolds("imported" + (first + 3), base, -1);
        JsonNode imported =
            db.ok(
                DESCRIBE_IMPORT,
                "{ImportArn:"
                    + db.ok(LIST_IMPORTS, "{TableArn:'imported" + (first + 3) + "'}")
                        .findValue("ImportArn")
                    + "}");
        assertThat(
                List.of(
                    imported.findValue("ImportedItemCount").asInt(),
                    imported.findValue("ErrorCount").asInt()))
            .containsExactly(ITEMS, 2);
        int last = db.get("items", "counter", 0).at("/n/N").asInt();
        assertThat(last).isGreaterThanOrEqualTo(first + accepted.size() - 1);
        eventually(
            () ->
                assertThat(delivered.stream().distinct())
                    .containsExactlyElementsOf(
                        IntStream.rangeClosed(first, last).boxed().toList()));
        assertThat(delivered.size())
            .as("no more than a batch is repeated")
            .isLessThanOrEqualTo(last - first + 1 + 100);
        eventually(() -> assertThat(db.store().lags().get(0).time()).isZero());
        db.advance(Duration.ofHours(1));
        eventually(() -> assertThat(db.store().lags().get(0).time()).isZero());
        delivered.clear();
      }
    }
    assertThat(cutShort).as("rounds whose import the kill cut short").isPositive();
  }

  /**
   * Checks a table and its index, and deletes it. The counter is absent if its value is negative.
   */
  private void assertHolds(String table, Set<JsonNode> base, int counter) {
    Set<JsonNode> expected = new HashSet<>(base);
    if (counter >= 0) {
      expected.add(json(item("counter", 0, "n:{N:'" + counter + "'}")));
    }
    assertThat(db.items(table).equals(expected)).as(table).isTrue();
    assertThat(db.describe(table).findValuesAsText("ItemCount"))
        .containsExactly("" + expected.size(), "" + ITEMS);
    db.ok(DELETE_TABLE, "{TableName:'" + table + "'}");
  }

  /** Returns the workload's lines. It is killed this long after its last job has been accepted. */
  private List<String> runAndKill(URI function, int round, int millis) throws Exception {
    Process child = ChildJvm.start(List.of(), JobsWorkload.class, folder, function, round);
    try (BufferedReader output = child.inputReader(UTF_8)) {
      List<String> lines = new ArrayList<>();
      for (String line; (line = output.readLine()) != null; lines.add(line)) {
        assertThat(line).matches("\\d+");
        if (lines.size() == 3) {
          CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS)
              .execute(child.toHandle()::destroyForcibly);
        }
      }
      return lines;
    } finally {
      child.destroyForcibly().waitFor();
    }
  }
}
