package dev.flywheel.benchmarks.micro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.CachingBackend;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.store.Store;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.tools.client.Cleanup;
import dev.flywheel.tools.client.Requests;
import dev.flywheel.tools.client.Zipfian;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A cache that has read every item and partition of a table with a global index. Its backend
 * acknowledges writes at once without storing them, so that only the cache's work is timed.
 */
final class WarmCache implements AutoCloseable {
  static final Requests REQUESTS = new Requests("items");

  private static final int PARTITIONS = 1000;
  private static final int ITEMS_PER_PARTITION = 10;
  private static final int SAMPLES = 1 << 13;

  private static final String TABLE =
      """
      {"TableName":"items","BillingMode":"PAY_PER_REQUEST",
       "AttributeDefinitions":[{"AttributeName":"%1$s","AttributeType":"S"},
         {"AttributeName":"%2$s","AttributeType":"N"},{"AttributeName":"%3$s","AttributeType":"S"}],
       "KeySchema":[{"AttributeName":"%1$s","KeyType":"HASH"},{"AttributeName":"%2$s","KeyType":"RANGE"}],
       "GlobalSecondaryIndexes":[{"IndexName":"global","Projection":{"ProjectionType":"ALL"},
         "KeySchema":[{"AttributeName":"%3$s","KeyType":"HASH"}]}]}
      """
          .formatted(Requests.PARTITION, Requests.SORT, Requests.GLOBAL);

  private final Path folder = Files.createTempDirectory("flywheel-jmh");
  private final Cleanup deletion = Cleanup.deleting(folder);
  private final Store store = Store.open(StoreSettings.in(folder));
  final CachingBackend cache;

  WarmCache() throws IOException {
    check(store.handle(Request.of(Operation.CREATE_TABLE, TABLE.getBytes(UTF_8))));
    for (int partition = 0; partition < PARTITIONS; partition++) {
      List<CompletableFuture<Reply>> puts = new ArrayList<>();
      for (int sort = 0; sort < ITEMS_PER_PARTITION; sort++) {
        puts.add(store.handle(Request.of(Operation.PUT_ITEM, REQUESTS.put(item(partition, sort)))));
      }
      puts.forEach(WarmCache::check);
    }
    CompletableFuture<Reply> written = CompletableFuture.completedFuture(Reply.ok(Json.object()));
    Backend backend =
        request -> request.operation() == Operation.PUT_ITEM ? written : store.handle(request);
    cache = new CachingBackend(backend, CacheSettings.DEFAULTS);
    for (int partition = 0; partition < PARTITIONS; partition++) {
      answer(Operation.GET_ITEM, Json.bytes(REQUESTS.onKey(key(partition, 0))));
      answer(Operation.QUERY, Json.bytes(REQUESTS.query(partitionKey(partition))));
    }
  }

  static String partitionKey(int partition) {
    return "user#" + partition;
  }

  static ObjectNode key(int partition, int sort) {
    return Requests.key(partitionKey(partition), sort + 1);
  }

  static ObjectNode item(int partition, int sort) {
    return Requests.padded(
        key(partition, sort).set(Requests.GLOBAL, Requests.string("group#" + partition % 100)),
        1024);
  }

  /** One value for each of a long run of Zipfian partitions. */
  static <T> Cycle<T> skewed(IntFunction<T> ofPartition) {
    List<T> values = IntStream.range(0, PARTITIONS).mapToObj(ofPartition).toList();
    Zipfian popularity = new Zipfian(PARTITIONS);
    SplittableRandom random = new SplittableRandom(1);
    return new Cycle<>(
        IntStream.range(0, SAMPLES).mapToObj(i -> values.get(popularity.next(random))).toList());
  }

  Reply answer(Operation operation, byte[] body) {
    return check(cache.handle(Request.of(operation, body)));
  }

  private static Reply check(CompletableFuture<Reply> answer) {
    Reply reply = answer.join();
    if (!reply.isOk()) {
      throw new IllegalStateException(reply.errorName());
    }
    return reply;
  }

  @Override
  public void close() {
    store.close();
    deletion.close();
  }

  /** Hands out prepared values for ever. */
  static final class Cycle<T> {
    private final List<T> values;
    private int next;

    private Cycle(List<T> values) {
      this.values = values;
    }

    T next() {
      return values.get(next++ & (SAMPLES - 1));
    }
  }
}
