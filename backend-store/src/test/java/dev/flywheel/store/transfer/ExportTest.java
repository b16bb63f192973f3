package dev.flywheel.store.transfer;

import static dev.flywheel.protocol.Operation.DELETE_ITEM;
import static dev.flywheel.protocol.Operation.DESCRIBE_EXPORT;
import static dev.flywheel.protocol.Operation.EXPORT_TABLE_TO_POINT_IN_TIME;
import static dev.flywheel.protocol.Operation.IMPORT_TABLE;
import static dev.flywheel.protocol.Operation.LIST_EXPORTS;
import static dev.flywheel.protocol.Operation.LIST_TABLES;
import static dev.flywheel.store.TestStore.item;
import static dev.flywheel.store.TestStore.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.store.TestStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExportTest extends TransferTestBase {
  private static final String EVERY_TYPE =
      "g:{N:'-1.5'}, 'a b':{S:'é😀\\n\\\"'}, name:{S:''}, yes:{BOOL:false}, nil:{NULL:true}, b:{B:'AP8='}, big:{N:'9999999999999999999999999999999999999900'},"
          + " list:{L:[{M:{'$ion_1_0':{N:'600'}}},{L:[]}]}, ss:{SS:['a']}, ns:{NS:['0.01']}, bs:{BS:['AA==']}";

  @Override
  protected StoreSettings adjust(StoreSettings defaults) {
    return defaults.withSplitSize(2000);
  }

  @BeforeEach
  void create() {
    db.create("items", INDEXED);
    db.enableRecovery("items");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DYNAMODB_JSON", "ION"})
  void anExportImportsToTheTableAsItWasThen(String format) throws Exception {
    for (int i = 0; i < 40; i++) {
      db.put("items", "k" + i, i, EVERY_TYPE);
    }
    db.advance(Duration.ofSeconds(1));
    eventually(() -> assertThat(db.store().splits()).isPositive());
    Set<JsonNode> then = db.items("items");
    long time = db.epochSecond();
    db.advance(Duration.ofMillis(1));
    db.put("items", "k0", 0, "");
    db.put("items", "new", 0, "");

    JsonNode export = exported("S3Prefix:'a/b', ExportFormat:'" + format + "', ExportTime:" + time);

    Path summaryFile = bucket().resolve(export.path("ExportManifest").asText());
    JsonNode summary = Json.parseObject(Files.readAllBytes(summaryFile));
    List<ObjectNode> files =
        Files.readAllLines(bucket().resolve(summary.path("manifestFilesS3Key").asText())).stream()
            .map(TestStore::json)
            .toList();
    assertThat(export.path("ExportManifest").asText())
        .matches("a/b/AWSDynamoDB/\\d{14}-\\p{XDigit}{8}/manifest-summary.json");
    assertThat(summaryFile.resolveSibling("_started")).isEmptyFile();
    assertThat(summaryFile.resolveSibling("manifest-summary.md5")).hasContent(md5Of(summaryFile));
    assertThat(summary.path("exportTime").asText()).isEqualTo("2026-01-01T00:00:01.000Z");
    assertThat(files)
        .hasSizeGreaterThan(1)
        .allSatisfy(
            file ->
                assertThat(md5Of(bucket().resolve(file.path("dataFileS3Key").asText())))
                    .isEqualTo(file.path("md5Checksum").asText()));
    assertThat(files.stream().mapToInt(file -> file.path("itemCount").asInt()).sum())
        .isEqualTo(40)
        .isEqualTo(summary.path("itemCount").asInt());
    assertThat(linesOf(export))
        .allMatch(
            line -> line.startsWith(format.equals("ION") ? "$ion_1_0 {Item:{" : "{\"Item\":{"));
    JsonNode imported =
        imported(
            export.path("ExportManifest").asText().replace("manifest-summary.json", "data/"),
            "InputFormat:'" + format + "', InputCompressionType:'GZIP'");
    assertThat(imported.path("ImportStatus").asText()).as("%s", imported).isEqualTo("COMPLETED");
    assertThat(itemsOf(imported)).isEqualTo(then);
  }

  @Test
  void anIncrementalExportHasEachChangedItemOnce() throws IOException {
    Stream.of("same", "changed", "deleted").forEach(p -> db.put("items", p, 0, "v:{S:'before'}"));
    db.advance(Duration.ofSeconds(1));
    long from = db.epochSecond();
    Stream.of("changed", "changed", "created", "brief")
        .forEach(p -> db.put("items", p, 0, "v:{S:'" + UUID.randomUUID() + "'}"));
    Stream.of("deleted", "brief")
        .forEach(p -> db.ok(DELETE_ITEM, "{TableName:'items', Key:" + item(p, 0, "") + "}"));
    JsonNode changed = db.get("items", "changed", 0);
    db.advance(Duration.ofMinutes(15));
    Stream.of("same", "changed").forEach(p -> db.put("items", p, 0, "v:{S:'after'}"));
    String window =
        "ExportType:'INCREMENTAL_EXPORT', IncrementalExportSpecification:{ExportFromTime:%d, ExportToTime:%d%%s}"
            .formatted(from, db.epochSecond());

    Map<String, JsonNode> lines =
        linesOf(exported(window.formatted(""))).stream()
            .map(TestStore::json)
            .collect(Collectors.toMap(line -> line.at("/Keys/p/S").asText(), line -> line));

    assertThat(lines).containsOnlyKeys("changed", "deleted", "created");
    assertThat(lines.get("changed").get("NewImage")).isEqualTo(changed);
    assertThat(lines.get("changed").at("/OldImage/v/S").asText()).isEqualTo("before");
    assertThat(lines.get("changed").at("/Metadata/WriteTimestampMicros/N").asLong() / 1_000_000)
        .isEqualTo(from);
    assertThat(lines.get("deleted").has("NewImage") || lines.get("created").has("OldImage"))
        .isFalse();
    assertThat(
            linesOf(
                exported("ExportFormat:'ION'," + window.formatted(", ExportViewType:'NEW_IMAGE'"))))
        .hasSize(3)
        .allMatch(line -> line.startsWith("$ion_1_0 {Record:{") && !line.contains("OldImage"));
    assertThat(bucket().resolve("AWSDynamoDB/data")).isNotEmptyDirectory();
  }

  @Test
  void aTokenRepeatsItsExportAndNoOther() {
    String request = "{TableArn:'items', S3Bucket:'files', ClientToken:'once'%s}";
    JsonNode first =
        db.ok(EXPORT_TABLE_TO_POINT_IN_TIME, request.formatted("")).findValue("ExportArn");

    assertThat(db.ok(EXPORT_TABLE_TO_POINT_IN_TIME, request.formatted("")).findValue("ExportArn"))
        .isEqualTo(first);
    assertThat(db.error(EXPORT_TABLE_TO_POINT_IN_TIME, request.formatted(", S3Prefix:'other'")))
        .startsWith("ExportConflict");
    db.advance(Duration.ofHours(9));
    db.ok(EXPORT_TABLE_TO_POINT_IN_TIME, request.formatted(""));
    JsonNode page = db.ok(LIST_EXPORTS, "{MaxResults:1}");
    assertThat(page.findValues("ExportArn")).containsExactly(first);
    assertThat(
            db.ok(LIST_EXPORTS, "{NextToken:" + page.get("NextToken") + "}")
                .findValues("ExportArn"))
        .hasSize(1)
        .doesNotContain(first);
  }

  @ParameterizedTest
  @CsvSource({
    "'..', a",
    "files/.., a",
    "/tmp, a",
    "files, ..",
    "files, a/../../b",
    "files, /tmp/a",
    "files, a//b"
  })
  void noNameLeadsOutsideItsBucket(String bucket, String prefix) {
    assertThat(
            db.error(
                EXPORT_TABLE_TO_POINT_IN_TIME,
                "{TableArn:'items', S3Bucket:'%s', S3Prefix:'%s'}".formatted(bucket, prefix)))
        .startsWith("Validation");
    assertThat(
            db.error(
                IMPORT_TABLE,
                importing(prefix, "InputFormat:'CSV'").replace("'files'", "'" + bucket + "'")))
        .startsWith("Validation");
  }

  @Test
  void noLinkDoes(@TempDir Path outside) throws IOException {
    Files.writeString(outside.resolve("private.csv"), "p,s\nsecret,1\n");
    Files.createSymbolicLink(Files.createDirectories(bucket()).resolve("link"), outside);

    assertThat(
            List.of(
                exported("S3Prefix:'link'"),
                imported("link/", "InputFormat:'CSV'"),
                imported("", "InputFormat:'CSV'")))
        .allSatisfy(
            ended -> assertThat(ended.path("FailureCode").asText()).isEqualTo("S3AccessDenied"));
    assertThat(outside.resolve("AWSDynamoDB")).doesNotExist();
    assertThat(db.ok(LIST_TABLES, "{}").path("TableNames")).hasSize(1);
  }

  private JsonNode exported(String more) {
    JsonNode arn =
        db.ok(
                EXPORT_TABLE_TO_POINT_IN_TIME,
                "{TableArn:"
                    + db.describe("items").get("TableArn")
                    + ", S3Bucket:'files', "
                    + more
                    + "}")
            .findValue("ExportArn");
    return db.settled(DESCRIBE_EXPORT, "{ExportArn:" + arn + "}").path("ExportDescription");
  }

  private List<String> linesOf(JsonNode export) throws IOException {
    List<String> lines = new ArrayList<>();
    for (String file :
        Files.readAllLines(
            bucket().resolve(export.path("ExportManifest").asText().replace("summary", "files")))) {
      try (InputStream in =
          new GZIPInputStream(
              Files.newInputStream(bucket().resolve(json(file).path("dataFileS3Key").asText())))) {
        lines.addAll(new String(in.readAllBytes(), UTF_8).lines().toList());
      }
    }
    return lines;
  }

  private static String md5Of(Path file) throws Exception {
    return Base64.getEncoder()
        .encodeToString(MessageDigest.getInstance("MD5").digest(Files.readAllBytes(file)));
  }
}
