package dev.flywheel.benchmarks.micro;

import static dev.flywheel.benchmarks.micro.CachedTable.REQUESTS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.client.Requests;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Writes to random places in one partition that is cached whole. They should cost about the same
 * however many rows it has. A run fails unless every page is a hit before it and after it.
 */
public class PartitionWriteBenchmark extends Micro {
  private static final String PARTITION = "large";
  private static final int ITEM_BYTES = 200;
  private static final int PAGE_ROWS = 500;
  private static final int SAMPLES = 1 << 16;

  @Param({"100", "100000"})
  public int rows;

  // The rows have even sort keys, so that an insert can fall between any two.
  private final byte[][] overwrites = new byte[SAMPLES][];
  private final byte[][] inserts = new byte[SAMPLES][];
  private final byte[][] deletes = new byte[SAMPLES][];
  private int next;
  private CachedTable table;

  @Setup
  public void open() throws IOException {
    table = new CachedTable(rows, row -> item(2L * row, -1));
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < SAMPLES; i++) {
      long sort = 2L * random.nextInt(rows);
      overwrites[i] = Json.bytes(REQUESTS.put(item(sort, i)));
      inserts[i] = Json.bytes(REQUESTS.put(item(sort + 1, i)));
      deletes[i] = Json.bytes(REQUESTS.onKey(Requests.key(PARTITION, sort + 1)));
    }
    readAllPages(query -> table.readUntilHit(Operation.QUERY, query));
    readAllPages(this::hit);
  }

  @TearDown
  public void close() {
    try {
      readAllPages(this::hit);
    } finally {
      table.close();
    }
  }

  @Benchmark
  public Reply overwrite() {
    return table.answer(Operation.PUT_ITEM, overwrites[next++ & (SAMPLES - 1)]);
  }

  /** Two writes, which leave the partition as long as it was. */
  @Benchmark
  public Reply insertAndDelete() {
    int sample = next++ & (SAMPLES - 1);
    table.answer(Operation.PUT_ITEM, inserts[sample]);
    return table.answer(Operation.DELETE_ITEM, deletes[sample]);
  }

  private void readAllPages(Function<ObjectNode, Reply> read) {
    int seen = 0;
    JsonNode start = null;
    do {
      ObjectNode query = REQUESTS.query(PARTITION).put("Limit", PAGE_ROWS);
      ObjectNode page =
          read.apply(start == null ? query : query.set("ExclusiveStartKey", start)).json();
      seen += page.path("Items").size();
      start = page.get("LastEvaluatedKey");
    } while (start != null);
    if (seen != rows) {
      throw new IllegalStateException("The pages hold " + seen + " rows of " + rows);
    }
  }

  private Reply hit(ObjectNode query) {
    Reply reply = table.answer(Operation.QUERY, Json.bytes(query));
    if (reply.outcome() != CacheOutcome.HIT) {
      throw new IllegalStateException("The partition is not cached whole: a page missed");
    }
    return reply;
  }

  private static ObjectNode item(long sort, int version) {
    ObjectNode item = Requests.key(PARTITION, sort).set(Requests.VERSION, Requests.number(version));
    return Requests.padded(item, ITEM_BYTES);
  }
}
