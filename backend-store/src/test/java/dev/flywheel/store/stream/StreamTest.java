package dev.flywheel.store.stream;

import static dev.flywheel.protocol.Operation.DELETE_ITEM;
import static dev.flywheel.protocol.Operation.DELETE_TABLE;
import static dev.flywheel.protocol.Operation.DESCRIBE_STREAM;
import static dev.flywheel.protocol.Operation.GET_RECORDS;
import static dev.flywheel.protocol.Operation.LIST_STREAMS;
import static dev.flywheel.protocol.Operation.UPDATE_TABLE;
import static dev.flywheel.store.TestStore.at;
import static dev.flywheel.store.TestStore.item;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.store.StoreTestBase;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamTest extends StoreTestBase {
  private static final String HORIZON = "ShardIteratorType:'TRIM_HORIZON'";

  private String arn() {
    return db.describe("items").path("LatestStreamArn").asText();
  }

  private String iterator(String how) {
    return db.iterator(arn(), db.shards(arn()).get(0), how);
  }

  private List<String> sortKeysAt(String iterator) {
    return at(
        db.ok(GET_RECORDS, "{ShardIterator:'" + iterator + "'}").path("Records"),
        "/dynamodb/Keys/s/N");
  }

  @ParameterizedTest
  @CsvSource({"KEYS_ONLY,'',''", "NEW_IMAGE,'',2", "OLD_IMAGE,1,''", "NEW_AND_OLD_IMAGES,1,2"})
  void onlyRealChangesAreRecordedWithTheViewsImages(String view, String oldValue, String newValue) {
    db.create("items", STREAM.replace("NEW_AND_OLD_IMAGES", view));
    db.put("items", "a", 0, "v:{N:'1'}");
    db.put("items", "a", 0, "v:{N:'1.0'}");
    db.put("items", "a", 0, "v:{N:'2'}");
    IntStream.range(0, 2)
        .forEach(i -> db.ok(DELETE_ITEM, "{TableName:'items', Key:" + item("a", 0, "") + "}"));
    List<JsonNode> records = db.records(arn());
    assertThat(at(records, "/eventName")).containsExactly("INSERT", "MODIFY", "REMOVE");
    assertThat(records.get(1).at("/dynamodb/OldImage/v/N").asText()).isEqualTo(oldValue);
    assertThat(records.get(1).at("/dynamodb/NewImage/v/N").asText()).isEqualTo(newValue);
  }

  @Test
  void eachIteratorTypeStartsWhereItSays() throws IOException {
    db.create("items", STREAM);
    for (int s = 1; s <= 3; s++) {
      db.advance(Duration.ofSeconds(10));
      db.put("items", "a", s, "");
    }
    String second = "SequenceNumber:" + db.records(arn()).get(1).at("/dynamodb/SequenceNumber");
    String start =
        "SequenceNumber:"
            + db.shards(arn()).get(0).at("/SequenceNumberRange/StartingSequenceNumber");
    String latest = iterator("ShardIteratorType:'LATEST'");
    db.restart();
    db.put("items", "a", 4, "");
    assertThat(sortKeysAt(latest)).containsExactly("4");
    assertThat(sortKeysAt(iterator(start + ", ShardIteratorType:'AT_SEQUENCE_NUMBER'")))
        .containsExactly("1", "2", "3", "4");
    assertThat(sortKeysAt(iterator(second + ", ShardIteratorType:'AT_SEQUENCE_NUMBER'")))
        .containsExactly("2", "3", "4");
    assertThat(sortKeysAt(iterator(second + ", ShardIteratorType:'AFTER_SEQUENCE_NUMBER'")))
        .containsExactly("3", "4");
    assertThat(
            sortKeysAt(
                iterator("ShardIteratorType:'AT_TIMESTAMP', Timestamp:" + (db.epochSecond() - 10))))
        .containsExactly("2", "3", "4");
    db.advance(Duration.ofMinutes(16));
    assertThat(db.error(GET_RECORDS, "{ShardIterator:'" + latest + "'}"))
        .startsWith("ExpiredIterator");
  }

  @Test
  void recordsAreTrimmedAfterADayAndTheirNumbersNeverReused() throws IOException {
    db.create("items", STREAM);
    db.put("items", "a", 1, "");
    String first = db.records(arn()).get(0).at("/dynamodb/SequenceNumber").asText();
    db.advance(Duration.ofMinutes(24 * 60 - 1));
    String early = iterator(HORIZON);
    assertThat(sortKeysAt(early)).containsExactly("1");
    db.advance(Duration.ofMinutes(2));
    eventually(
        () ->
            assertThat(db.call(GET_RECORDS, "{ShardIterator:'" + early + "'}").errorName())
                .isEqualTo("TrimmedDataAccessException"));
    db.restart();
    db.put("items", "a", 2, "");
    assertThat(sortKeysAt(iterator(HORIZON))).containsExactly("2");
    assertThat(
            sortKeysAt(
                iterator(
                    "ShardIteratorType:'AFTER_SEQUENCE_NUMBER', SequenceNumber:'" + first + "'")))
        .containsExactly("2");
  }

  @Test
  void aClosedStreamDrainsAndOutlivesItsTableByADay() {
    db.create("items", STREAM);
    db.put("items", "a", 1, "");
    String old = arn();
    String iterator = iterator(HORIZON);
    db.ok(UPDATE_TABLE, "{TableName:'items', StreamSpecification:{StreamEnabled:false}}");
    db.put("items", "a", 2, "");
    db.ok(UPDATE_TABLE, "{TableName:'items', " + STREAM + "}");
    assertThat(arn()).isNotEqualTo(old);
    assertThat(db.records(arn())).isEmpty();
    db.ok(DELETE_TABLE, "{TableName:'items'}");
    ObjectNode page = db.ok(GET_RECORDS, "{ShardIterator:'" + iterator + "'}");
    assertThat(page.path("Records")).hasSize(1);
    assertThat(page.has("NextShardIterator")).isFalse();
    assertThat(
            db.ok(DESCRIBE_STREAM, "{StreamArn:'" + old + "'}")
                .at("/StreamDescription/StreamStatus")
                .asText())
        .isEqualTo("DISABLED");
    assertThat(db.ok(LIST_STREAMS, "{Limit:1}").path("LastEvaluatedStreamArn").asText())
        .isEqualTo(old);
    db.advance(Duration.ofHours(25));
    eventually(() -> assertThat(db.ok(LIST_STREAMS, "{}").path("Streams")).isEmpty());
  }
}
