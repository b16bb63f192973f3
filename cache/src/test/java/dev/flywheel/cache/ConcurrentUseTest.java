package dev.flywheel.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Real threads read and write the same few items, and none may see less than was acknowledged. */
@ExtendWith(NoErrorsLogged.class)
class ConcurrentUseTest {
  private static final int ITEMS = 4;
  private static final int WRITES = Integer.getInteger("flywheel.writes", 3000);

  private final AtomicIntegerArray committed = new AtomicIntegerArray(ITEMS);
  private final AtomicIntegerArray acknowledged = new AtomicIntegerArray(ITEMS);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final CachingBackend cache =
      new CachingBackend(this::serve, Rig.SETTINGS.withMaxBytes(30_000));

  @AfterEach
  void stop() {
    threads.shutdownNow();
  }

  private static String item(int sk, int version) {
    return "{'pk':{'S':'a'},'sk':{'N':'%d'},'g':{'S':'x'},'v':{'N':'%d'}}".formatted(sk, version);
  }

  /** Every item is always in the one partition of the table and of the index. */
  private CompletableFuture<Reply> serve(Request request) {
    JsonNode json = request.json();
    String[] items =
        IntStream.range(0, ITEMS)
            .mapToObj(sk -> item(sk, committed.get(sk)))
            .toArray(String[]::new);
    String reply =
        switch (request.operation()) {
          case DESCRIBE_TABLE -> Rig.SCHEMA;
          case QUERY -> Rig.page(items);
          case GET_ITEM -> "{'Item':" + items[json.at("/Key/sk/N").asInt()] + "}";
          case BATCH_GET_ITEM -> Rig.batch(items);
          default -> {
            committed.set(
                json.findValue("sk").path("N").asInt(), json.findValue("v").path("N").asInt());
            yield "{}";
          }
        };
    return completedFuture(Rig.ok(reply));
  }

  @Test
  void noReadIsOlderThanAnAcknowledgedWrite() {
    List<CompletableFuture<?>> writers =
        IntStream.range(0, ITEMS)
            .<CompletableFuture<?>>mapToObj(
                sk -> CompletableFuture.runAsync(() -> write(sk), threads))
            .toList();
    CompletableFuture<?> written =
        CompletableFuture.allOf(writers.toArray(CompletableFuture<?>[]::new));
    List<CompletableFuture<Integer>> readers =
        Stream.of(Rig.query("a"), Rig.indexQuery("x"), Rig.get("a"))
            .map(read -> CompletableFuture.supplyAsync(() -> readUntil(written, read), threads))
            .toList();

    written.join();
    assertThat(readers).allSatisfy(hits -> assertThat(hits.join()).isPositive());
  }

  private void write(int sk) {
    for (int version = 1; version <= WRITES; version++) {
      String put = "{'TableName':'orders','Item':" + item(sk, version) + "}";
      Request write =
          version % 3 == 0
              ? Rig.request(
                  Operation.TRANSACT_WRITE_ITEMS, "{'TransactItems':[{'Put':" + put + "}]}")
              : Rig.request(Operation.PUT_ITEM, put);
      assertThat(cache.handle(write).join().isOk()).isTrue();
      acknowledged.set(sk, version);
      if (sk == 0 && version % 100 == 0) {
        cache.admin().flush(version % 200 == 0 ? null : "orders");
        cache.maintain();
      }
    }
  }

  private int readUntil(CompletableFuture<?> written, Request read) {
    int hits = 0;
    for (int afterwards = 0; afterwards < 3; afterwards += written.isDone() ? 1 : 0) {
      int[] before = IntStream.range(0, ITEMS).map(acknowledged::get).toArray();
      Reply reply = cache.handle(Request.of(read.operation(), read.body())).join();
      JsonNode json = reply.json();
      List<JsonNode> items =
          json.has("Item") ? List.of(json.get("Item")) : json.path("Items").valueStream().toList();
      assertThat(items).as(json::toString).hasSize(json.has("Item") ? 1 : ITEMS);
      for (JsonNode item : items) {
        assertThat(item.at("/v/N").asInt())
            .isGreaterThanOrEqualTo(before[item.at("/sk/N").asInt()]);
      }
      hits += reply.outcome() == CacheOutcome.HIT ? 1 : 0;
    }
    return hits;
  }
}
