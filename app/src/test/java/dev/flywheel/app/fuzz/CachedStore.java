package dev.flywheel.app.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.CachingBackend;
import dev.flywheel.cache.settings.AuditSettings;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.store.Store;
import dev.flywheel.store.StoreSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A store with a few items, behind a warm cache. An input is an operation, a space and a body. */
final class CachedStore implements AutoCloseable {
  private static final List<byte[]> SETUP = Inputs.of("Setup");
  private static final List<byte[]> READS = Inputs.of("Cache");

  private final Store store;
  private final CachingBackend cache;

  CachedStore(Path folder) throws IOException {
    store = Store.open(StoreSettings.in(folder));
    Duration day = Duration.ofDays(1);
    cache =
        new CachingBackend(
            store,
            CacheSettings.DEFAULTS
                .withAudit(AuditSettings.OFF)
                .withTables(new TableSettings(day, day, true), Map.of()));
    store.listen(cache.changes());
    reset();
  }

  /** For a fuzzer's run, which starts in the module's folder. */
  static CachedStore underTarget() throws IOException {
    return new CachedStore(Files.createTempDirectory(Path.of("target"), "fuzz-store"));
  }

  /** If the input is a read, a miss and a hit must both answer as the store does. */
  void read(byte[] input) {
    Request request = request(input);
    if (request.operation().effect() == Operation.Effect.READS_ITEMS) {
      Reply direct = send(store, input);
      for (int i = 0; i < 2; i++) {
        Reply cached = send(cache, input);
        if (cached.status() != direct.status() || !same(cached, direct)) {
          throw new AssertionError(
              "%s%nstore: %s%ncache: %s"
                  .formatted(text(input), text(direct.body()), text(cached.body())));
        }
      }
    }
  }

  /** Sends any request through the cache, after which no cached read may be stale. */
  void call(byte[] input) {
    Reply reply = send(cache, input);
    boolean mayHaveWritten =
        switch (request(input).operation().effect()) {
          case READS_ITEMS, READS_STREAM, DESCRIBES -> false;
          default -> reply.isOk();
        };
    if (mayHaveWritten) {
      READS.forEach(this::read);
      reset();
    }
  }

  /** Sends a request through the cache, and keeps what it writes. */
  Reply answer(Request request) {
    return send(
        cache, (request.operation().wireName() + " " + text(request.body())).getBytes(UTF_8));
  }

  @Override
  public void close() {
    store.close();
  }

  private void reset() {
    for (JsonNode name : send(store, "ListTables {}".getBytes(UTF_8)).json().get("TableNames")) {
      ObjectNode table = Json.object().set("TableName", name);
      ObjectNode unprotect = table.deepCopy().put("DeletionProtectionEnabled", false);
      cache.handle(Request.of(Operation.UPDATE_TABLE, unprotect)).join();
      cache.handle(Request.of(Operation.DELETE_TABLE, table)).join();
    }
    for (byte[] step : SETUP) {
      Reply reply = send(cache, step);
      if (!reply.isOk()) {
        throw new AssertionError(text(reply.body()));
      }
    }
    READS.forEach(read -> send(cache, read));
  }

  private static Reply send(Backend backend, byte[] input) {
    Reply reply = backend.handle(request(input)).join();
    if (reply.status() >= 500) {
      throw new AssertionError("HTTP " + reply.status() + " for " + text(input));
    }
    return reply;
  }

  private static Request request(byte[] input) {
    int space = new String(input, ISO_8859_1).indexOf(' ');
    String name = new String(input, 0, Math.max(0, space), ISO_8859_1);
    Operation operation =
        Arrays.stream(Operation.values())
            .filter(candidate -> candidate.wireName().equals(name))
            .findFirst()
            .orElse(Operation.GET_ITEM);
    return Request.of(operation, Arrays.copyOfRange(input, space + 1, input.length));
  }

  /**
   * Apart from what may differ: the capacity consumed, and the orders that DynamoDB leaves open.
   */
  private static boolean same(Reply cached, Reply direct) {
    return cached.result().saysTheSameAs(direct.result())
        && otherFields(cached).equals(otherFields(direct));
  }

  private static JsonNode otherFields(Reply reply) {
    ObjectNode fields = reply.result().fields().deepCopy();
    return fields.put("ConsumedCapacity", fields.has("ConsumedCapacity"));
  }

  private static String text(byte[] bytes) {
    return new String(bytes, UTF_8);
  }
}
