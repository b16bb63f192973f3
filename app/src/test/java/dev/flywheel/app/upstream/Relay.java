package dev.flywheel.app.upstream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Operation.Effect;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * A backend on a bad day. It delays requests and replies, and so reorders them; throttles; leaves
 * batches partly unprocessed; drops connections before and after a write, or lands it afterwards;
 * and answers eventually consistent reads from the past. Owned by its event loop.
 */
final class Relay implements AutoCloseable {
  static final Duration LAG = Duration.ofMillis(200);
  static final Duration LATE = Duration.ofMillis(50);

  private record Past(long readAt, Reply reply) {}

  /** How often each fault has happened. */
  final Map<String, Integer> faults = new ConcurrentHashMap<>();

  private final Backend backend;
  private final SplittableRandom random;
  private final Map<JsonNode, Past> past = new HashMap<>();
  private final Mock server = new Mock(this::handle);

  Relay(Backend backend, long seed) {
    this.backend = backend;
    this.random = new SplittableRandom(seed);
  }

  URI uri() {
    return server.uri;
  }

  void handle(HttpServerRequest http, Request request) {
    Effect effect = request.operation().effect();
    if (effect == Effect.ALTERS_TABLE || effect == Effect.DESCRIBES) {
      ask(request, reply -> Mock.answer(http, reply));
    } else if (happens("throttled", 100)) {
      Mock.answer(http, Reply.error(ErrorType.PROVISIONED_THROUGHPUT_EXCEEDED, "simulated"));
    } else if (happens("dropped before", 1000)) {
      http.connection().close();
    } else if (happens("dropped after", 1000)) {
      ask(request, reply -> http.connection().close());
    } else if (happens("landed late", 1000)) {
      Mock.answer(http, Reply.error(ErrorType.INTERNAL_SERVER_ERROR, "simulated"));
      server.vertx.setTimer(LATE.toMillis(), id -> ask(request, reply -> {}));
    } else {
      delay(() -> serve(request, reply -> delay(() -> Mock.answer(http, reply))));
    }
  }

  private void serve(Request request, Consumer<Reply> then) {
    if (request.operation().effect() != Effect.READS_ITEMS) {
      ask(request, then);
      return;
    }
    ObjectNode question = request.json().deepCopy();
    boolean consistent =
        question.findValues("ConsistentRead").stream().anyMatch(JsonNode::asBoolean);
    long now = System.nanoTime();
    Past earlier = past.get(question);
    if (!consistent
        && earlier != null
        && now - earlier.readAt() < LAG.toNanos()
        && happens("lagged", 1)) {
      then.accept(earlier.reply());
    } else if (request.operation() == Operation.BATCH_GET_ITEM && happens("partial", 10)) {
      ask(request, reply -> then.accept(withoutResponses(request, reply)));
    } else {
      ask(
          request,
          reply -> {
            if (!consistent) {
              past.put(question, new Past(now, reply));
            }
            then.accept(reply);
          });
    }
  }

  /** Leaves all keys unprocessed, which a careless cache would take for absences. */
  private static Reply withoutResponses(Request request, Reply reply) {
    if (!reply.isOk()) {
      return reply;
    }
    ObjectNode json = reply.json();
    json.path("Responses").forEach(items -> ((ArrayNode) items).removeAll());
    return Reply.ok(json.set("UnprocessedKeys", request.json().get("RequestItems")));
  }

  private void ask(Request request, Consumer<Reply> then) {
    Context context = Vertx.currentContext();
    var unused = backend.handle(request).thenAccept(r -> context.runOnContext(v -> then.accept(r)));
  }

  private void delay(Runnable task) {
    if (happens("delayed", 10)) {
      server.vertx.setTimer(1 + random.nextInt(8), id -> task.run());
    } else {
      task.run();
    }
  }

  private boolean happens(String fault, int oneIn) {
    boolean happens = random.nextInt(oneIn) == 0;
    if (happens) {
      faults.merge(fault, 1, Integer::sum);
    }
    return happens;
  }

  @Override
  public void close() {
    server.close();
  }
}
