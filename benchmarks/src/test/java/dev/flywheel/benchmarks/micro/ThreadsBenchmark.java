package dev.flywheel.benchmarks.micro;

import static dev.flywheel.benchmarks.micro.CachedTable.REQUESTS;

import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Requests a second on one cache that all threads share. Compare {@code -t 1} with {@code -t 2}.
 * The backend answers at once, so only the cache's work is timed.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 7, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(
    value = 1,
    jvmArgsAppend = {
      "--enable-native-access=ALL-UNNAMED",
      "-Xms640m",
      "-Xmx640m",
      "-XX:+UseG1GC",
      "-XX:G1HeapRegionSize=4m"
    })
public class ThreadsBenchmark {
  private static final int KEYS = 1000;
  private static final CacheControl NO_CACHE = new CacheControl(0, false);

  private final byte[][] gets = new byte[KEYS][];
  private final byte[][] puts = new byte[KEYS][];
  private CachedTable table;

  /** One thread's choice of keys. */
  @State(Scope.Thread)
  public static class Keys {
    private final SplittableRandom random = new SplittableRandom();

    int next() {
      return random.nextInt(KEYS);
    }
  }

  @Setup
  public void open() throws IOException {
    table = new CachedTable(KEYS, key -> WarmCache.item(key, 0));
    for (int key = 0; key < KEYS; key++) {
      gets[key] = Json.bytes(REQUESTS.onKey(WarmCache.key(key, 0)));
      puts[key] = Json.bytes(REQUESTS.put(WarmCache.item(key, 0)));
    }
    table.answerEveryGetWith(WarmCache.item(0, 0));
  }

  /** Caches every item. */
  @Setup(org.openjdk.jmh.annotations.Level.Iteration)
  public void writeAll() {
    for (byte[] put : puts) {
      table.answer(Operation.PUT_ITEM, put);
    }
  }

  @TearDown
  public void close() {
    table.close();
  }

  @Benchmark
  public Reply hits(Keys keys) {
    return expect(CacheOutcome.HIT, table.answer(Operation.GET_ITEM, gets[keys.next()]));
  }

  @Benchmark
  public Reply misses(Keys keys) {
    Operation get = Operation.GET_ITEM;
    Request request =
        new Request(get, get.target(), gets[keys.next()], NO_CACHE, Caller.BACKGROUND);
    return expect(CacheOutcome.MISS, table.cache.handle(request).join());
  }

  @Benchmark
  public Reply writes(Keys keys) {
    return table.answer(Operation.PUT_ITEM, puts[keys.next()]);
  }

  private static Reply expect(CacheOutcome outcome, Reply reply) {
    if (!reply.isOk() || reply.outcome() != outcome) {
      throw new IllegalStateException("Not a " + outcome.label());
    }
    return reply;
  }
}
