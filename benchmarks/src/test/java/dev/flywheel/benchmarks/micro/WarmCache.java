package dev.flywheel.benchmarks.micro;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.benchmarks.FakeEndpoint;
import dev.flywheel.benchmarks.TemporaryStore;
import dev.flywheel.benchmarks.client.Requests;
import dev.flywheel.benchmarks.client.ScratchTable;
import dev.flywheel.benchmarks.client.ScratchTable.Feature;
import dev.flywheel.benchmarks.client.Zipfian;
import dev.flywheel.cache.CachingBackend;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import java.util.List;
import java.util.Set;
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

  private final TemporaryStore store = new TemporaryStore();
  final CachingBackend cache;

  WarmCache() throws IOException {
    try (FakeEndpoint direct = new FakeEndpoint(store::answer)) {
      ScratchTable table =
          ScratchTable.create(direct.endpoint(), REQUESTS.table(), Set.of(Feature.GLOBAL_INDEX));
      table.abandon();
      table.load(
          0,
          PARTITIONS * ITEMS_PER_PARTITION,
          i -> item(i / ITEMS_PER_PARTITION, i % ITEMS_PER_PARTITION));
    }
    CompletableFuture<Reply> written = CompletableFuture.completedFuture(Reply.ok(Json.object()));
    Backend backend =
        request ->
            request.operation() == Operation.PUT_ITEM ? written : store.backend().handle(request);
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
    Reply reply = cache.handle(Request.of(operation, body)).join();
    if (!reply.isOk()) {
      throw new IllegalStateException(reply.errorName());
    }
    return reply;
  }

  @Override
  public void close() {
    store.close();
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
