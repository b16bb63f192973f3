package dev.flywheel.store.history;

import static dev.flywheel.protocol.Operation.CREATE_BACKUP;
import static dev.flywheel.protocol.Operation.DELETE_BACKUP;
import static dev.flywheel.protocol.Operation.DELETE_ITEM;
import static dev.flywheel.protocol.Operation.DELETE_TABLE;
import static dev.flywheel.protocol.Operation.DESCRIBE_BACKUP;
import static dev.flywheel.protocol.Operation.DESCRIBE_CONTINUOUS_BACKUPS;
import static dev.flywheel.protocol.Operation.LIST_BACKUPS;
import static dev.flywheel.protocol.Operation.RESTORE_TABLE_FROM_BACKUP;
import static dev.flywheel.protocol.Operation.RESTORE_TABLE_TO_POINT_IN_TIME;
import static dev.flywheel.protocol.Operation.SCAN;
import static dev.flywheel.protocol.Operation.UPDATE_CONTINUOUS_BACKUPS;
import static dev.flywheel.store.TestStore.item;
import static dev.flywheel.store.TestStore.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.store.StoreTestBase;
import dev.flywheel.store.disk.Database;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.RowKey;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class RecoveryTest extends StoreTestBase {
  private final Random random = new Random(1);
  private final Map<String, JsonNode> model = new HashMap<>();

  @Override
  protected StoreSettings adjust(StoreSettings defaults) {
    return defaults.withSplitSize(3000);
  }

  @Test
  void aRestoreToEachOfTwentyRandomSecondsEqualsTheModelThen() throws IOException {
    db.create("items", INDEXED + "," + STREAM);
    write(100);
    db.enableRecovery("items");
    Map<Long, Set<JsonNode>> past = new HashMap<>();
    for (int second = 0; second < 60; second++) {
      db.advance(Duration.ofMillis(500));
      write(random.nextInt(8));
      db.advance(Duration.ofMillis(500));
      past.put(db.epochSecond(), Set.copyOf(model.values()));
      if (second == 30) {
        db.restart();
      }
    }
    List<Long> seconds = new ArrayList<>(new TreeSet<>(past.keySet()));
    Collections.shuffle(seconds, random);
    db.advance(Duration.ofMillis(1));

    for (long second : seconds.subList(0, 20)) {
      db.ok(
          RESTORE_TABLE_TO_POINT_IN_TIME,
          "{SourceTableName:'items', TargetTableName:'at%d', RestoreDateTime:%<d}"
              .formatted(second));
      write(3);
    }

    for (long second : seconds.subList(0, 20)) {
      assertThat(db.items("at" + second)).isEqualTo(past.get(second));
      assertThat(db.all(SCAN, "{TableName:'at" + second + "', IndexName:'byG'}"))
          .containsExactlyInAnyOrderElementsOf(past.get(second));
      JsonNode table = db.describe("at" + second);
      assertThat(table.at("/RestoreSummary/RestoreDateTime").asLong()).isEqualTo(second);
      assertThat(table.has("StreamSpecification")).isFalse();
    }
  }

  @Test
  void aBackupHoldsItsMomentThroughWritesARestartAndItsTablesDeletion() throws IOException {
    db.create("items", INDEXED);
    write(200);
    Set<JsonNode> then = Set.copyOf(model.values());
    JsonNode arn =
        db.ok(CREATE_BACKUP, "{TableName:'items', BackupName:'nightly'}").findValue("BackupArn");
    write(20);
    db.ok(DELETE_TABLE, "{TableName:'items'}");
    db.restart();

    JsonNode backup =
        db.settled(DESCRIBE_BACKUP, "{BackupArn:" + arn + "}").path("BackupDescription");
    db.ok(
        RESTORE_TABLE_FROM_BACKUP,
        "{TargetTableName:'again', GlobalSecondaryIndexOverride:[], BillingModeOverride:'PROVISIONED', ProvisionedThroughputOverride:{ReadCapacityUnits:3, WriteCapacityUnits:4}, BackupArn:"
            + arn
            + "}");
    assertThat(db.ok(DELETE_BACKUP, "{BackupArn:" + arn + "}").findValue("BackupStatus").asText())
        .isEqualTo("DELETED");

    assertThat(db.items("again")).isEqualTo(then);
    assertThat(backup.at("/SourceTableDetails/ItemCount").asInt()).isEqualTo(then.size());
    assertThat(db.describe("again").has("GlobalSecondaryIndexes")).isFalse();
    assertThat(db.describe("again").at("/ProvisionedThroughput/WriteCapacityUnits").asInt())
        .isEqualTo(4);
    assertThat(db.describe("again").at("/RestoreSummary/SourceBackupArn")).isEqualTo(arn);
    assertThat(db.error(DESCRIBE_BACKUP, "{BackupArn:" + arn + "}")).startsWith("BackupNotFound");
    db.ok(DELETE_TABLE, "{TableName:'again'}");
    assertNoRowsAreLeft();
  }

  @Test
  void aDeletedTableLeavesASystemBackupForThirtyFiveDays() throws IOException {
    db.create("items", INDEXED);
    db.enableRecovery("items");
    write(30);
    db.ok(DELETE_TABLE, "{TableName:'items'}");

    JsonNode backups = db.ok(LIST_BACKUPS, "{BackupType:'SYSTEM', TableName:'items'}");
    db.ok(
        RESTORE_TABLE_FROM_BACKUP,
        "{TargetTableName:'items', BackupArn:" + backups.findValue("BackupArn") + "}");

    assertThat(backups.findValuesAsText("BackupName")).containsExactly("items$DeletedTableBackup");
    assertThat(db.ok(LIST_BACKUPS, "{}").path("BackupSummaries")).isEmpty();
    assertThat(db.items("items")).containsExactlyInAnyOrderElementsOf(model.values());
    db.ok(DELETE_TABLE, "{TableName:'items'}");
    db.advance(Duration.ofDays(36));
    eventually(
        () ->
            assertThat(db.ok(LIST_BACKUPS, "{BackupType:'ALL'}").path("BackupSummaries"))
                .isEmpty());
    assertNoRowsAreLeft();
  }

  @Test
  void onlyTheRecoveryPeriodCanBeRestoredAndOlderHistoryGoes() throws IOException {
    db.create("items", INDEXED);
    String restore = "{SourceTableName:'items', TargetTableName:'%s', RestoreDateTime:%d}";
    long start = db.epochSecond();
    assertThat(db.error(RESTORE_TABLE_TO_POINT_IN_TIME, restore.formatted("new", start)))
        .startsWith("PointInTimeRecoveryUnavailable");
    db.enableRecovery("items");
    write(50);
    db.advance(Duration.ofDays(3));
    Set<JsonNode> then = Set.copyOf(model.values());
    db.put("items", "late", 0, "");

    db.ok(
        UPDATE_CONTINUOUS_BACKUPS,
        "{TableName:'items', PointInTimeRecoverySpecification:{PointInTimeRecoveryEnabled:true, RecoveryPeriodInDays:1}}");

    assertThat(db.error(RESTORE_TABLE_TO_POINT_IN_TIME, restore.formatted("new", start + 10)))
        .startsWith("InvalidRestoreTime");
    assertThat(
            db.error(
                RESTORE_TABLE_TO_POINT_IN_TIME, restore.formatted("new", db.epochSecond() + 1)))
        .startsWith("InvalidRestoreTime");
    assertThat(
            db.error(RESTORE_TABLE_TO_POINT_IN_TIME, restore.formatted("items", db.epochSecond())))
        .startsWith("TableAlreadyExists");
    db.ok(RESTORE_TABLE_TO_POINT_IN_TIME, restore.formatted("new", db.epochSecond() - 3600));
    assertThat(db.items("new")).isEqualTo(then);
    db.enableRecovery("items");
    assertThat(
            db.ok(DESCRIBE_CONTINUOUS_BACKUPS, "{TableName:'items'}")
                .findValue("EarliestRestorableDateTime")
                .asLong())
        .as("a longer period brings nothing back")
        .isEqualTo(start + 2 * 86_400);
    assertThat(tagsOfRows()).filteredOn(tag -> tag == 'h').hasSize(1);
  }

  @Test
  void aTableThatUsesNoneOfItWritesOnlyItsItemsAndTheirCount() throws IOException {
    db.create("items", "");
    write(20);

    assertThat(tagsOfRows()).containsOnly('i', 't');
  }

  @Test
  void backupsAreListedInPages() {
    db.create("items", "");
    for (String name : List.of("one", "two", "three")) {
      db.ok(CREATE_BACKUP, "{TableName:'items', BackupName:'" + name + "'}");
    }

    JsonNode first = db.ok(LIST_BACKUPS, "{Limit:2}");
    JsonNode second =
        db.ok(
            LIST_BACKUPS, "{ExclusiveStartBackupArn:" + first.get("LastEvaluatedBackupArn") + "}");

    assertThat(first.findValuesAsText("BackupName")).containsExactly("one", "two");
    assertThat(second.findValuesAsText("BackupName")).containsExactly("three");
    assertThat(db.error(CREATE_BACKUP, "{TableName:'absent', BackupName:'one'}"))
        .startsWith("TableNotFound");
  }

  private void write(int count) {
    for (int i = 0; i < count; i++) {
      String p = "k" + random.nextInt(20);
      int s = random.nextInt(5) - 2;
      if (random.nextInt(4) == 0) {
        db.ok(DELETE_ITEM, "{TableName:'items', Key:" + item(p, s, "") + "}");
        model.remove(p + s);
      } else {
        String more =
            "g:{N:'" + random.nextInt(5) + "'}, pad:{S:'" + "x".repeat(random.nextInt(200)) + "'}";
        db.put("items", p, s, more);
        model.put(p + s, json(item(p, s, more)));
      }
    }
  }

  private void assertNoRowsAreLeft() {
    eventually(
        () -> {
          db.restart();
          db.settled(LIST_BACKUPS, "{}");
          assertThat(tagsOfRows()).isEmpty();
        });
  }

  /** The keyspace of each row that is not the store's own. It closes the store. */
  private List<Character> tagsOfRows() throws IOException {
    db.close();
    List<Character> tags = new ArrayList<>();
    try (Database database = Database.open(folder, 32 << 20)) {
      database
          .latest()
          .forEach(
              new KeyRange(Keyspace.allOf(1).from(), Keyspace.allOf(1_000_000).from()),
              (key, value) -> tags.add((char) key[RowKey.BODY - 1]));
    }
    return tags;
  }
}
