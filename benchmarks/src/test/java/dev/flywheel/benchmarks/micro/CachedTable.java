package dev.flywheel.benchmarks.micro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.CachingBackend;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.store.Store;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.tools.client.Cleanup;
import dev.flywheel.tools.client.Requests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/**
 * A table with a global index, behind a cache. The backend acknowledges puts and deletes at once
 * without storing them, so that only the cache's work is timed.
 */
class CachedTable implements AutoCloseable {
  static final Requests REQUESTS = new Requests("items");

  private static final int PUTS_AT_ONCE = 200;

  private static final String TABLE =
      """
      {"TableName":"items","BillingMode":"PAY_PER_REQUEST",
       "AttributeDefinitions":[{"AttributeName":"%1$s","AttributeType":"S"},
         {"AttributeName":"%2$s","AttributeType":"N"},{"AttributeName":"%3$s","AttributeType":"S"}],
       "KeySchema":[{"AttributeName":"%1$s","KeyType":"HASH"},{"AttributeName":"%2$s","KeyType":"RANGE"}],
       "GlobalSecondaryIndexes":[{"IndexName":"%3$s","Projection":{"ProjectionType":"ALL"},
         "KeySchema":[{"AttributeName":"%3$s","KeyType":"HASH"}]}]}
      """
          .formatted(Requests.PARTITION, Requests.SORT, Requests.GLOBAL);

  private final Path folder = Files.createTempDirectory("flywheel-jmh");
  private final Cleanup deletion = Cleanup.deleting(folder);
  private final Store store = Store.open(StoreSettings.in(folder));
  final CachingBackend cache;
  private byte[] fixedItem;
  private byte[] fixedPage;

  CachedTable(int count, IntFunction<ObjectNode> items) throws IOException {
    this(count, items, false);
  }

  /**
   * Loads the items around the cache, which may be told that the backend lags, as DynamoDB does.
   */
  CachedTable(int count, IntFunction<ObjectNode> items, boolean lags) throws IOException {
    check(store.handle(Request.of(Operation.CREATE_TABLE, TABLE.getBytes(UTF_8))));
    for (int from = 0; from < count; from += PUTS_AT_ONCE) {
      List<CompletableFuture<Reply>> puts = new ArrayList<>();
      for (int i = from; i < Math.min(count, from + PUTS_AT_ONCE); i++) {
        puts.add(store.handle(Request.of(Operation.PUT_ITEM, REQUESTS.put(items.apply(i)))));
      }
      puts.forEach(CachedTable::check);
    }
    CompletableFuture<Reply> written = CompletableFuture.completedFuture(Reply.ok(Json.object()));
    Backend backend =
        new Backend() {
          @Override
          public CompletableFuture<Reply> handle(Request request) {
            return switch (request.operation()) {
              case PUT_ITEM, DELETE_ITEM -> written;
              case GET_ITEM ->
                  fixedItem == null
                      ? store.handle(request)
                      : completedFuture(Reply.of(200, fixedItem));
              case QUERY ->
                  fixedPage == null
                      ? store.handle(request)
                      : completedFuture(Reply.of(200, fixedPage));
              default -> store.handle(request);
            };
          }

          @Override
          public boolean readsLag() {
            return lags;
          }
        };
    cache = new CachingBackend(backend, CacheSettings.DEFAULTS);
  }

  /** From now on the backend answers GetItem at once too. */
  final void answerEveryGetWith(ObjectNode item) {
    ObjectNode reply = Requests.wrap("Item", item);
    reply
        .putObject("ConsumedCapacity")
        .put("TableName", REQUESTS.table())
        .put("CapacityUnits", 1.0);
    fixedItem = Json.bytes(reply);
  }

  /** From now on the backend answers every Query at once, with no rows. */
  final void answerEveryQuery() {
    fixedPage = "{\"Items\":[],\"Count\":0,\"ScannedCount\":0}".getBytes(UTF_8);
  }

  final Reply answer(Operation operation, byte[] body) {
    return check(cache.handle(Request.of(operation, body)));
  }

  /** Reads twice, and gives the hit. */
  final Reply readUntilHit(Operation operation, ObjectNode body) {
    answer(operation, Json.bytes(body));
    Reply reply = answer(operation, Json.bytes(body));
    if (reply.outcome() != CacheOutcome.HIT) {
      throw new IllegalStateException("The cache does not store " + body);
    }
    return reply;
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
}
