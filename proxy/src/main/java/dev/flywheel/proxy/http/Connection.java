package dev.flywheel.proxy.http;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.protocol.memory.MemoryBudget.Purpose;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.util.AsciiString;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.internal.ContextInternal;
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
final class Connection implements Caller {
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

  private Phase phase = Phase.IDLE;
  private long since = System.nanoTime();
  private long sendingBytes;
  private volatile boolean gone;

  /** The request under way, unless it is a plain one. */
  private @Nullable HttpServerRequest current;

  private @Nullable ChannelHandlerContext plainChannel;
  private AsciiString target = AsciiString.EMPTY_STRING;
  private Operation operation = Operation.UNKNOWN;

  Connection(HttpConnection http, Loop loop) {
    this.http = http;
    this.loop = loop;
    this.guard = loop.gate().guard();
    this.body = new RequestBody(loop.budget());
    this.decoder = RequestDecoder.install(((ConnectionBase) http).channel(), this);
  }

  /** Closes at once. A graceful close would wait for a stalled client to read what is queued. */
  static void abort(HttpConnection http) {
    var unused = ((ConnectionBase) http).channelHandlerContext().close();
  }

  /** Serves the input's next request at once, if it is a plain one. */
  boolean takePlain(ChannelHandlerContext channel, ByteBuf in) {
    byte[] raw = loop.plainRequest().read(in);
    if (raw == null) {
      return false;
    }
    plainChannel = channel;
    start(loop.plainRequest(), Phase.ASKING);
    // The upstream's client then stays on this event loop.
    ContextInternal outer = loop.context().beginDispatch();
    try {
      await(ask(loop.plainRequest(), raw, null));
    } finally {
      loop.context().endDispatch(outer);
    }
    return true;
  }

  /** Starts on any other request, whose head Vert.x has decoded. */
  void begin(HttpServerRequest request) {
    if (!HttpMethod.POST.equals(request.method())) {
      since = System.nanoTime();
      new VertxReply(request, loop.headers()).writeHealth();
      return;
    }
    current = request;
    start(Head.of(request.uri(), request.headers()), Phase.RECEIVING);
    try {
      body.expect(request.getHeader(HttpHeaders.CONTENT_LENGTH));
    } catch (DynamoException tooLarge) {
      refuse(request, tooLarge);
      return;
    }
    if (request.headers().contains(HttpHeaders.EXPECT)) {
      request.response().writeContinue();
    }
    request.handler(chunk -> receive(request, chunk)).endHandler(ended -> received(request));
  }

  private void start(Head head, Phase first) {
    since = System.nanoTime();
    phase = first;
    AsciiString named =
        Objects.requireNonNullElse(head.get(Headers.TARGET), AsciiString.EMPTY_STRING);
    if (!Headers.same(named, target)) {
      target = AsciiString.cached(named.toString());
      operation = Operation.ofTarget(target.toString());
    }
  }

  private void receive(HttpServerRequest request, Buffer chunk) {
    try {
      body.append(chunk);
    } catch (DynamoException refused) {
      refuse(request, refused);
    }
  }

  /** Answers before the body has arrived. The rest is read and dropped, or SDKs miss the answer. */
  private void refuse(HttpServerRequest request, DynamoException error) {
    request.handler(null).endHandler(null);
    send(Reply.error(error), null);
    if (request.headers().contains(HttpHeaders.EXPECT)) {
      http.close(); // The client will not send the body that it announced.
    }
  }

  private void received(HttpServerRequest request) {
    phase = Phase.ASKING;
    Head head = Head.of(request.uri(), request.headers());
    String encoding = request.getHeader(HttpHeaders.CONTENT_ENCODING);
    if (body.length() > INLINE_BYTES || encoding != null) {
      loop.context()
          .executeBlocking(() -> ask(head, null, encoding), false)
          .otherwise(CompletableFuture::failedFuture)
          .onSuccess(this::await);
    } else {
      await(ask(head, null, null));
    }
  }

  /** The body is given if it came whole, and is otherwise the one collected. */
  private CompletableFuture<Reply> ask(
      Head head, byte @Nullable [] whole, @Nullable String encoding) {
    try {
      byte[] raw = whole != null ? whole : body.take();
      Backend backend = guard.admit(head, raw);
      byte[] json = body.decode(raw, encoding);
      if (operation == Operation.DESCRIBE_ENDPOINTS) {
        return CompletableFuture.completedFuture(
            Discovery.describeEndpoints(head, http.localAddress()));
      }
      return backend.handle(
          new Request(operation, target.toString(), json, CacheControlHeader.of(head), this));
    } catch (DynamoException refused) {
      return CompletableFuture.completedFuture(Reply.error(refused));
    } catch (RuntimeException fault) {
      return CompletableFuture.failedFuture(fault);
    }
  }

  private void await(CompletableFuture<Reply> answer) {
    if (answer.isDone() && !answer.isCompletedExceptionally()) {
      reply(answer.join());
    } else {
      var unused = answer.exceptionally(Connection::internalError).thenAccept(this::reply);
    }
  }

  /** Runs on any thread, so that a large reply has its room before it queues for the event loop. */
  private void reply(Reply answer) {
    MemoryBudget.Share room = null;
    if (answer.body().length > MemoryBudget.FREE_BYTES) {
      boolean read = operation.effect() == Operation.Effect.READS_ITEMS;
      room = loop.budget().share(read ? Purpose.READ_REPLY : Purpose.WRITE_REPLY);
      try {
        room.take(answer.body().length);
      } catch (DynamoException noRoom) {
        // Throttling would deny a write that has happened.
        reply(read ? Reply.error(noRoom) : REPLY_LOST);
        return;
      }
    }
    if (loop.context().nettyEventLoop().inEventLoop()) {
      send(answer, room);
    } else {
      MemoryBudget.Share held = room;
      loop.context().runOnContext(ignored -> send(answer, held));
    }
  }

  private void send(Reply answer, MemoryBudget.@Nullable Share room) {
    body.release();
    long now = System.nanoTime();
    loop.meters().record(operation, answer, now - since);
    since = now;
    phase = Phase.SENDING;
    sendingBytes = answer.body().length;
    HttpServerRequest request = current;
    if (request != null) {
      current = null;
      Future<Void> written = new VertxReply(request, loop.headers()).write(answer, now);
      if (room != null) {
        written.onComplete(ignored -> sent(room));
      }
    } else {
      ChannelHandlerContext channel = Objects.requireNonNull(plainChannel);
      ChannelPromise written =
          room == null
              ? channel.voidPromise()
              : channel.newPromise().addListener(done -> sent(room));
      var unused =
          channel.writeAndFlush(loop.plainReply().encode(answer, now, channel.alloc()), written);
    }
    if (room == null) {
      sent();
    }
  }

  private void sent(MemoryBudget.Share room) {
    room.close();
    sent();
  }

  private void sent() {
    phase = Phase.IDLE;
    decoder.replied();
  }

  boolean isReplying() {
    return phase == Phase.ASKING || phase == Phase.SENDING;
  }

  @Override
  public MemoryBudget memory() {
    return loop.budget();
  }

  @Override
  public boolean isGone() {
    return gone;
  }

  void closed() {
    gone = true;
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
