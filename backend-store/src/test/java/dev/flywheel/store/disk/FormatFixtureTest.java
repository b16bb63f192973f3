package dev.flywheel.store.disk;

import static dev.flywheel.protocol.Operation.LIST_TAGS_OF_RESOURCE;
import static dev.flywheel.protocol.Operation.PUT_ITEM;
import static dev.flywheel.protocol.Operation.QUERY;
import static dev.flywheel.protocol.Operation.SCAN;
import static dev.flywheel.protocol.Operation.TRANSACT_WRITE_ITEMS;
import static dev.flywheel.protocol.Operation.UPDATE_TIME_TO_LIVE;
import static dev.flywheel.store.TestStore.at;
import static dev.flywheel.store.TestStore.definitions;
import static dev.flywheel.store.TestStore.index;
import static dev.flywheel.store.TestStore.item;
import static dev.flywheel.store.TestStore.json;
import static dev.flywheel.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.store.TestStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens a folder that format version 1 wrote. Every later Flywheel must read it, so the archive is
 * never replaced: a new format adds its own, with {@link #main}.
 */
public class FormatFixtureTest {
  private static final String EVERY_TYPE =
      "g:{B:'AP8='}, l:{N:'-1.5'}, text:{S:'é😀'}, yes:{BOOL:true}, nil:{NULL:true}, list:{L:[{M:{k:{N:'1000'}}}]}, ss:{SS:['a']}, ns:{NS:['0.01']}, bs:{BS:['AA==']}";
  private static final String TRANSACTION =
      "{ClientRequestToken:'token', TransactItems:[{Update:{TableName:'items', Key:"
          + item("counter", 0, "")
          + ", UpdateExpression:'ADD n :1', ExpressionAttributeValues:{':1':{N:'1'}}}}]}";

  @Test
  void versionOneIsReadAndWritten(@TempDir Path folder) throws IOException {
    try (ZipInputStream archive =
        new ZipInputStream(getClass().getResourceAsStream("format-1.zip"))) {
      Files.createDirectory(folder.resolve("db"));
      for (ZipEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
        Files.copy(archive, folder.resolve(entry.getName()));
      }
    }
    try (TestStore db = new TestStore(StoreSettings.in(folder).withItemCollectionLimit(200))) {
      assertThat(db.get("items", "a\\u0000", -12.5))
          .isEqualTo(json(item("a\\u0000", -12.5, EVERY_TYPE)));
      String byGlobal =
          "{TableName:'items', IndexName:'global', KeyConditionExpression:'g = :g', ExpressionAttributeValues:{':g':{B:'AP8='}}}";
      assertThat(db.all(QUERY, byGlobal))
          .containsExactly(json(item("a\\u0000", -12.5, "g:{B:'AP8='}")));
      assertThat(db.all(SCAN, "{TableName:'items', IndexName:'local'}"))
          .containsExactly(db.get("items", "a\\u0000", -12.5));
      assertThat(db.error(PUT_ITEM, "{TableName:'items', Item:" + item("a\\u0000", 1, "") + "}"))
          .startsWith("ItemCollectionSize");

      db.ok(TRANSACT_WRITE_ITEMS, TRANSACTION);
      assertThat(db.get("items", "counter", 0).at("/n/N").asText()).isEqualTo("1");

      JsonNode table = db.describe("items");
      assertThat(table.path("ItemCount").asInt()).isEqualTo(3);
      assertThat(table.path("DeletionProtectionEnabled").asBoolean()).isTrue();
      assertThat(db.ok(LIST_TAGS_OF_RESOURCE, "{ResourceArn:" + table.path("TableArn") + "}"))
          .isEqualTo(json("{Tags:[{Key:'k', Value:'v'}]}"));
      assertThat(db.store().partitions()).hasSize(2);

      db.advance(Duration.ofHours(2));
      await().pollDelay(Duration.ZERO).until(() -> db.get("items", "expiring", 0).isMissingNode());
      List<JsonNode> records = db.records(table.path("LatestStreamArn").asText());
      assertThat(at(records, "/eventName"))
          .containsExactlyInAnyOrder("INSERT", "INSERT", "INSERT", "REMOVE");
      assertThat(records.get(0).at("/dynamodb/NewImage"))
          .isEqualTo(db.get("items", "a\\u0000", -12.5));

      db.create("added", "");
      assertThat(db.all(SCAN, "{TableName:'added'}")).isEmpty();
    }
  }

  /** Writes a folder in the present format, and archives it: FOLDER ARCHIVE. */
  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    try (TestStore db = new TestStore(StoreSettings.in(folder).withSplitSize(1))) {
      db.create(
          "items",
          "AttributeDefinitions:"
              + definitions("p:S", "s:N", "g:B", "l:N")
              + ", GlobalSecondaryIndexes:["
              + index("global", key("g"), "KEYS_ONLY")
              + "], LocalSecondaryIndexes:["
              + index("local", key("p", "l"), "ALL")
              + "], StreamSpecification:{StreamEnabled:true, StreamViewType:'NEW_AND_OLD_IMAGES'}"
              + ", DeletionProtectionEnabled:true, Tags:[{Key:'k', Value:'v'}]");
      db.ok(
          UPDATE_TIME_TO_LIVE,
          "{TableName:'items', TimeToLiveSpecification:{AttributeName:'t', Enabled:true}}");
      db.put("items", "a\\u0000", -12.5, EVERY_TYPE);
      db.put("items", "expiring", 0, "t:{N:'" + (db.epochSecond() + 3600) + "'}");
      db.advance(Duration.ofSeconds(1));
      await().until(() -> db.store().splits() == 1);
      // What came before the restart is in a sorted file, and what follows is in the log.
      db.restart();
      db.ok(TRANSACT_WRITE_ITEMS, TRANSACTION);
    }
    try (ZipOutputStream archive = new ZipOutputStream(Files.newOutputStream(Path.of(args[1])));
        Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted().toList()) {
        String name = folder.relativize(file).toString();
        if (name.matches("FORMAT|db/(CURRENT|MANIFEST.*|.*\\.sst|.*\\.log)")) {
          archive.putNextEntry(new ZipEntry(name));
          Files.copy(file, archive);
        }
      }
    }
  }
}
