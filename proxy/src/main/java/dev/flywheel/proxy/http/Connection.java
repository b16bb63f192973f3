package dev.flywheel.proxy.http;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.protocol.memory.MemoryBudget.Purpose;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.impl.ConnectionBase;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes one connection's requests through their phases: receive, admit, ask the backend, reply.
 * HTTP/1.1 serves them one at a time, so a request needs no object of its own. Owned by the
 * connection's event loop.
 */
final class Connection {
  private static final System.Logger LOG = System.getLogger(Connection.class.getName());

  /** Longer than the 60 seconds for which SDKs keep a connection, so that they close first. */
  private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(120);

  /** Hashing and parsing a larger body would hold up the event loop's other requests. */
  private static final int INLINE_BYTES = 64 * 1024;

  private static final Reply REPLY_LOST =
      Reply.error(
          ErrorType.SERVICE_UNAVAILABLE,
          "Flywheel had no memory for the reply. The request may have taken effect.");

  private enum Phase {
    IDLE,
    RECEIVING,
    ASKING,
    SENDING
  }

  private final HttpConnection http;
  private final Loop loop;
  private final Gate.Guard guard;
  private final RequestBody body;
  private final RequestDecoder decoder;
  private final Handler<Buffer> onChunk = this::receive;
  private final Handler<Void> onEnd = ignored -> received();

  private Phase phase = Phase.IDLE;
  private long since = System.nanoTime();
  private long sendingBytes;
  private @Nullable HttpServerRequest current;
  private String target = "";
  private Operation operation = Operation.UNKNOWN;

  Connection(HttpConnection http, Loop loop) {
    this.http = http;
    this.loop = loop;
    this.guard = loop.gate().guard();
    this.body = new RequestBody(loop.budget());
    this.decoder = RequestDecoder.install(((ConnectionBase) http).channel(), this::isReplying);
  }

  /** Closes at once. A graceful close would wait for a stalled client to read what is queued. */
  static void abort(HttpConnection http) {
    var unused = ((ConnectionBase) http).channelHandlerContext().close();
  }

  void begin(HttpServerRequest request) {
    since = System.nanoTime();
    if (!HttpMethod.POST.equals(request.method())) {
      loop.writer().writeHealth(request);
      return;
    }
    String named = Objects.requireNonNullElse(request.getHeader(Headers.TARGET), "");
    if (!named.equals(target)) {
      target = named;
      operation = Operation.ofTarget(named);
    }
    current = request;
    phase = Phase.RECEIVING;
    try {
      body.expect(request.getHeader(HttpHeaders.CONTENT_LENGTH));
    } catch (DynamoException tooLarge) {
      refuse(request, tooLarge);
      return;
    }
    if (request.headers().contains(HttpHeaders.EXPECT)) {
      request.response().writeContinue();
    }
    request.handler(onChunk).endHandler(onEnd);
  }

  private void receive(Buffer chunk) {
    try {
      body.append(chunk);
    } catch (DynamoException refused) {
      refuse(Objects.requireNonNull(current), refused);
    }
  }

  /** Answers before the body has arrived. The rest is read and dropped, or SDKs miss the answer. */
  private void refuse(HttpServerRequest request, DynamoException error) {
    request.handler(null).endHandler(null);
    send(request, Reply.error(error), null);
    if (request.headers().contains(HttpHeaders.EXPECT)) {
      http.close(); // The client will not send the body that it announced.
    }
  }

  private void received() {
    HttpServerRequest request = Objects.requireNonNull(current);
    phase = Phase.ASKING;
    String encoding = request.getHeader(HttpHeaders.CONTENT_ENCODING);
    if (body.length() > INLINE_BYTES || encoding != null) {
      loop.context()
          .executeBlocking(() -> ask(request, encoding), false)
          .otherwise(CompletableFuture::failedFuture)
          .onSuccess(answer -> await(request, answer));
    } else {
      await(request, ask(request, null));
    }
  }

  private CompletableFuture<Reply> ask(HttpServerRequest request, @Nullable String encoding) {
    try {
      byte[] raw = body.take();
      Backend backend = guard.admit(request, raw);
      byte[] json = body.decode(raw, encoding);
      if (operation == Operation.DESCRIBE_ENDPOINTS) {
        return CompletableFuture.completedFuture(Discovery.describeEndpoints(request));
      }
      long maxAge = CacheControl.maxAgeNanos(request.headers());
      return backend.handle(new Request(operation, target, json, maxAge, loop.budget()));
    } catch (DynamoException refused) {
      return CompletableFuture.completedFuture(Reply.error(refused));
    } catch (RuntimeException fault) {
      return CompletableFuture.failedFuture(fault);
    }
  }

  private void await(HttpServerRequest request, CompletableFuture<Reply> answer) {
    if (answer.isDone() && !answer.isCompletedExceptionally()) {
      reply(request, answer.join());
    } else {
      var unused =
          answer
              .exceptionally(Connection::internalError)
              .thenAccept(reply -> reply(request, reply));
    }
  }

  /** Runs on any thread, so that a large reply has its room before it queues for the event loop. */
  private void reply(HttpServerRequest request, Reply answer) {
    MemoryBudget.Share room = null;
    if (answer.body().length > MemoryBudget.FREE_BYTES) {
      boolean read = operation.effect() == Operation.Effect.READS_ITEMS;
      room = loop.budget().share(read ? Purpose.READ_REPLY : Purpose.WRITE_REPLY);
      try {
        room.take(answer.body().length);
      } catch (DynamoException noRoom) {
        // Throttling would deny a write that has happened.
        reply(request, read ? Reply.error(noRoom) : REPLY_LOST);
        return;
      }
    }
    if (loop.writer().isOwner()) {
      send(request, answer, room);
    } else {
      MemoryBudget.Share held = room;
      loop.context().runOnContext(ignored -> send(request, answer, held));
    }
  }

  private void send(HttpServerRequest request, Reply answer, MemoryBudget.@Nullable Share room) {
    body.release();
    current = null;
    long now = System.nanoTime();
    loop.meters().record(operation, answer, now - since);
    since = now;
    phase = Phase.SENDING;
    sendingBytes = answer.body().length;
    var written = loop.writer().write(request.response(), answer, now);
    if (room == null) {
      sent();
    } else {
      written.onComplete(
          ignored -> {
            room.close();
            sent();
          });
    }
  }

  private void sent() {
    phase = Phase.IDLE;
    decoder.replied();
  }

  private boolean isReplying() {
    return phase == Phase.ASKING || phase == Phase.SENDING;
  }

  void closed() {
    if (phase == Phase.RECEIVING) {
      Objects.requireNonNull(current).handler(null).endHandler(null);
      body.release();
    }
  }

  /**
   * Whether the client has taken too long. A transfer has ten seconds and a second for each 256 KB,
   * and much less while others are being refused the memory that it holds.
   */
  boolean isStalled(long now, boolean pressed) {
    long moved = phase == Phase.RECEIVING ? body.length() : sendingBytes;
    long allowedMillis =
        pressed && moved > MemoryBudget.FREE_BYTES ? 1000 + moved / 16_384 : 10_000 + moved / 256;
    return switch (phase) {
      case IDLE -> now - since > IDLE_NANOS;
      case ASKING -> false;
      case RECEIVING, SENDING -> now - since > TimeUnit.MILLISECONDS.toNanos(allowedMillis);
    };
  }

  boolean awaitsBackend() {
    return phase == Phase.ASKING;
  }

  /** When the last request began or was answered. */
  long since() {
    return since;
  }

  HttpConnection http() {
    return http;
  }

  private static Reply internalError(Throwable fault) {
    LOG.log(Level.ERROR, "A request failed unexpectedly", fault);
    return Reply.error(ErrorType.INTERNAL_SERVER_ERROR, "Internal server error");
  }
}
