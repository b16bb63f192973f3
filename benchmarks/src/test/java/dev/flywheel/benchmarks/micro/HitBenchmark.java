package dev.flywheel.benchmarks.micro;

import static dev.flywheel.benchmarks.micro.CachedTable.REQUESTS;
import static dev.flywheel.benchmarks.micro.WarmCache.key;
import static dev.flywheel.benchmarks.micro.WarmCache.partitionKey;
import static dev.flywheel.benchmarks.micro.WarmCache.skewed;

import dev.flywheel.benchmarks.micro.WarmCache.Cycle;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** From a request's bytes to its reply's, without HTTP. */
public class HitBenchmark extends Micro {
  private final Cycle<byte[]> gets = skewed(p -> Json.bytes(REQUESTS.onKey(key(p, 0))));
  private final Cycle<byte[]> projections =
      skewed(p -> Json.bytes(REQUESTS.onKey(key(p, 0)).put("ProjectionExpression", "pk, sk")));
  private final Cycle<byte[]> queries = skewed(p -> Json.bytes(REQUESTS.query(partitionKey(p))));
  private WarmCache warm;

  @Setup
  public void open() throws IOException {
    warm = new WarmCache();
  }

  @TearDown
  public void close() {
    warm.close();
  }

  @Benchmark
  public Reply item() {
    return hit(Operation.GET_ITEM, gets);
  }

  @Benchmark
  public Reply projectedItem() {
    return hit(Operation.GET_ITEM, projections);
  }

  @Benchmark
  public Reply query() {
    return hit(Operation.QUERY, queries);
  }

  private Reply hit(Operation operation, Cycle<byte[]> bodies) {
    Reply reply = warm.answer(operation, bodies.next());
    if (reply.outcome() != CacheOutcome.HIT) {
      throw new IllegalStateException("Not a hit");
    }
    return reply;
  }
}
