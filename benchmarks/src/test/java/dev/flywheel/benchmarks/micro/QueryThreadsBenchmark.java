package dev.flywheel.benchmarks.micro;

import static dev.flywheel.benchmarks.micro.CachedTable.REQUESTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.client.Requests;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.ThreadParams;

/**
 * Work on cached ranges, with {@code -t 1} and {@code -t 2}: of a table, whose partitions are
 * spread over locks, and of a global index, which has one lock.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 10, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(
    value = 1,
    jvmArgsAppend = {"--enable-native-access=ALL-UNNAMED", "-Xms1g", "-Xmx1g", "-XX:+UseG1GC"})
public class QueryThreadsBenchmark {
  private static final int PARTITIONS = 100;
  private static final int ROWS = 10;

  @Param({"false", "true"})
  public boolean onIndex;

  private final byte[][] queries = new byte[PARTITIONS][];
  private final byte[][] puts = new byte[PARTITIONS * ROWS][];
  private CachedTable table;

  /** One thread's choices. */
  @State(Scope.Thread)
  public static class Choices {
    private final SplittableRandom random = new SplittableRandom();
  }

  @Setup
  public void open() throws IOException {
    table = new CachedTable(puts.length, this::item, true);
    Arrays.setAll(puts, i -> Json.bytes(REQUESTS.put(item(i))));
    for (int i = 0; i < PARTITIONS; i++) {
      ObjectNode query = queryOf("p" + i);
      table.readUntilHit(Operation.QUERY, query);
      queries[i] = Json.bytes(query);
    }
    table.answerEveryQuery();
  }

  @TearDown
  public void close() {
    table.close();
  }

  /** These take the shortcut, and no lock. */
  @Benchmark
  public Reply repeatedHits(Choices choices) {
    return hit(queries[choices.random.nextInt(PARTITIONS)]);
  }

  /** A limit that never repeats makes each walk the ranges. */
  @Benchmark
  public Reply newHits(Choices choices) {
    String query = new String(queries[choices.random.nextInt(PARTITIONS)], UTF_8);
    int limit = choices.random.nextInt(2 * ROWS, Integer.MAX_VALUE);
    return hit(("{\"Limit\":" + limit + "," + query.substring(1)).getBytes(UTF_8));
  }

  /**
   * Each changes a row in its place. Each thread has its own items, since overlaps would make
   * holes.
   */
  @Benchmark
  public Reply writes(Choices choices, ThreadParams thread) {
    int each = puts.length / thread.getThreadCount();
    byte[] put = puts[thread.getThreadIndex() * each + choices.random.nextInt(each)].clone();
    put[put.length - 20] = (byte) ('a' + choices.random.nextInt(26));
    return table.answer(Operation.PUT_ITEM, put);
  }

  /** Each stores a range, and once the cache is full, in the warm-up, evicts another. */
  @Benchmark
  public Reply evictingMisses(Choices choices) {
    return table.answer(Operation.QUERY, Json.bytes(queryOf("new" + choices.random.nextLong())));
  }

  private ObjectNode queryOf(String partition) {
    return onIndex ? REQUESTS.queryGlobal(partition) : REQUESTS.query(partition);
  }

  private Reply hit(byte[] query) {
    Reply reply = table.answer(Operation.QUERY, query);
    if (reply.outcome() != CacheOutcome.HIT) {
      throw new IllegalStateException("Not a hit");
    }
    return reply;
  }

  /** Its padding comes last. */
  private ObjectNode item(int number) {
    String partition = "p" + number / ROWS;
    ObjectNode item = Requests.key(partition, number % ROWS);
    return Requests.padded(
        onIndex ? item.set(Requests.GLOBAL, Requests.string(partition)) : item, 200);
  }
}
