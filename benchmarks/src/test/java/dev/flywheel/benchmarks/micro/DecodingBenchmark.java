package dev.flywheel.benchmarks.micro;

import static dev.flywheel.benchmarks.micro.CachedTable.REQUESTS;
import static dev.flywheel.tools.client.Requests.LOCAL;
import static dev.flywheel.tools.client.Requests.bind;
import static dev.flywheel.tools.client.Requests.narrow;
import static dev.flywheel.tools.client.Requests.string;

import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.GetItemRequest;
import dev.flywheel.protocol.request.PutItemRequest;
import dev.flywheel.protocol.request.QueryRequest;
import org.openjdk.jmh.annotations.Benchmark;

/** Full parsing and validation, which misses and writes pay and hits avoid. */
public class DecodingBenchmark extends Micro {
  private final byte[] get = Json.bytes(REQUESTS.onKey(WarmCache.key(1, 1)));
  private final byte[] query =
      Json.bytes(
          bind(
              narrow(REQUESTS.queryLocal(WarmCache.partitionKey(1)), LOCAL + " = :s"),
              ":s",
              string("a")));
  private final byte[] put = Json.bytes(REQUESTS.put(WarmCache.item(1, 1)));

  @Benchmark
  public GetItemRequest getItem() {
    return GetItemRequest.parse(Json.parseObject(get));
  }

  @Benchmark
  public QueryRequest query() {
    return QueryRequest.parse(Json.parseObject(query));
  }

  @Benchmark
  public PutItemRequest putItem() {
    return PutItemRequest.parse(Json.parseObject(put));
  }
}
