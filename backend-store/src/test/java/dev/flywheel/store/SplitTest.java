package dev.flywheel.store;

import static dev.flywheel.protocol.Operation.DESCRIBE_STREAM;
import static dev.flywheel.store.TestStore.at;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SplitTest extends StoreTestBase {
  @Override
  protected StoreSettings adjust(StoreSettings defaults) {
    return defaults.withSplitSize(20_000).withSplitHeat(0.01).withSplitAfter(Duration.ofSeconds(3));
  }

  @Test
  void aLargePartitionSplitsEvenlyAndItsShardWithIt() throws IOException {
    db.create("items", STREAM);
    String arn = db.describe("items").path("LatestStreamArn").asText();
    IntStream.range(0, 30)
        .forEach(i -> db.put("items", "k" + i, 0, "v:{S:'" + "x".repeat(1000) + "'}"));
    db.advance(Duration.ofSeconds(1));
    eventually(() -> assertThat(db.store().splits()).isEqualTo(1));
    db.restart();

    List<PartitionStatus> halves = db.store().partitions();
    assertThat(halves).extracting(PartitionStatus::itemCount).containsExactly(15L, 15L);
    assertThat(halves.get(1).firstHash()).isEqualTo(halves.get(0).lastHash() + 1);
    assertThat(halves.get(1).lastHash()).isEqualTo(0xFFFF_FFFFL);

    IntStream.range(0, 30).forEach(i -> db.put("items", "k" + i, 0, ""));
    List<JsonNode> shards = db.shards(arn);
    String parent = shards.get(0).path("ShardId").asText();
    assertThat(at(shards, "/ParentShardId")).containsExactly("", parent, parent);
    assertThat(shards.get(1).at("/SequenceNumberRange/StartingSequenceNumber").asText())
        .isGreaterThan(shards.get(0).at("/SequenceNumberRange/EndingSequenceNumber").asText())
        .hasSize(21);
    JsonNode firstChild =
        db.ok(
                DESCRIBE_STREAM,
                "{StreamArn:'"
                    + arn
                    + "', Limit:1, ShardFilter:{Type:'CHILD_SHARDS', ShardId:'"
                    + parent
                    + "'}}")
            .path("StreamDescription");
    assertThat(firstChild.path("Shards")).containsExactly(shards.get(1));
    assertThat(firstChild.path("LastEvaluatedShardId")).isEqualTo(shards.get(1).path("ShardId"));
    List<JsonNode> records = db.records(arn);
    assertThat(at(records, "/dynamodb/SequenceNumber")).hasSize(60).doesNotHaveDuplicates();
    assertThat(at(records.subList(30, 60), "/eventName")).containsOnly("MODIFY");
  }

  @Test
  void heatSplitsOnlyIfItLastsAndCanBeDivided() {
    db.create("one-key", "");
    db.create("spread", "");
    for (int second = 1; second <= 3; second++) {
      assertThat(db.store().splits()).isZero();
      int reads = 100 + 2 * second;
      for (int i = 0; i < reads; i++) {
        db.get("one-key", "hot", 0);
        db.get("spread", "k" + i, 0);
      }
      db.advance(Duration.ofSeconds(1));
      eventually(
          () ->
              assertThat(
                      db.store().partitions().stream()
                          .mapToDouble(PartitionStatus::readUnitsPerSecond)
                          .sum())
                  .isEqualTo(reads));
    }
    eventually(
        () ->
            assertThat(db.store().partitions())
                .extracting(PartitionStatus::table)
                .containsExactly("one-key", "spread", "spread"));
  }
}
