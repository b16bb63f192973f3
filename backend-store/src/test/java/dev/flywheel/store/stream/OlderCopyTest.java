package dev.flywheel.store.stream;

import static dev.flywheel.protocol.Operation.GET_RECORDS;
import static dev.flywheel.protocol.Operation.GET_SHARD_ITERATOR;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.store.StoreTestBase;
import dev.flywheel.store.TestStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A reader has seen three records, and the store is restarted on a copy that has only one. */
class OlderCopyTest extends StoreTestBase {
  private static final String GAP = "TrimmedDataAccessException";

  private String arn;
  private JsonNode shard;
  private String afterFirst;
  private String afterThird;
  private String latest;
  private JsonNode thirdNumber;

  @BeforeEach
  void restartOnAnOlderCopy(@TempDir Path backups) throws IOException {
    db.create("items", STREAM);
    db.put("items", "a", 1, "");
    arn = db.describe("items").path("LatestStreamArn").asText();
    shard = db.shards(arn).get(0);
    afterFirst = db.iterator(arn, shard, "ShardIteratorType:'LATEST'");
    db.close();
    Path copy = backups.resolve("copy");
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.toList()) {
        Files.copy(file, copy.resolve(folder.relativize(file)));
      }
    }
    db.restart();
    db.put("items", "a", 2, "");
    db.put("items", "a", 3, "");
    JsonNode page = db.ok(GET_RECORDS, read(afterFirst));
    afterThird = page.path("NextShardIterator").asText();
    thirdNumber = page.at("/Records/1/dynamodb/SequenceNumber");
    latest = db.iterator(arn, shard, "ShardIteratorType:'LATEST'");
    db.close();
    db = new TestStore(StoreSettings.in(copy));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 5})
  void anIteratorAfterALostRecordReportsAGapHoweverMuchIsWrittenSince(int writes) {
    IntStream.range(0, writes).forEach(s -> db.put("items", "b", s, ""));
    assertThat(db.error(GET_RECORDS, read(afterThird))).startsWith(GAP);
    assertThat(db.error(GET_RECORDS, read(latest))).startsWith(GAP);
    assertThat(db.ok(GET_RECORDS, read(afterFirst)).path("Records")).hasSize(writes);
  }

  @Test
  void anExpiredIteratorStillReportsTheGap() {
    IntStream.range(0, 5).forEach(s -> db.put("items", "b", s, ""));
    db.advance(Duration.ofHours(1));
    assertThat(db.error(GET_RECORDS, read(afterThird))).startsWith(GAP);
  }

  @ParameterizedTest
  @ValueSource(strings = {"AT_SEQUENCE_NUMBER", "AFTER_SEQUENCE_NUMBER"})
  void aSequenceNumberPastTheEndReportsAGap(String type) {
    String request =
        "{StreamArn:'%s', ShardId:%s, ShardIteratorType:'%s', SequenceNumber:%s}"
            .formatted(arn, shard.path("ShardId"), type, thirdNumber);
    assertThat(db.error(GET_SHARD_ITERATOR, request)).startsWith(GAP);
  }

  private static String read(String iterator) {
    return "{ShardIterator:'" + iterator + "'}";
  }
}
