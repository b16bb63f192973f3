package dev.flywheel.proxy.http;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.protocol.memory.MemoryBudget.Purpose;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.AsciiString;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Takes a request that has arrived through the gate to its backend, and brings the reply back to
 * the event loop. A connection has one request under way at most, so one of these serves them all.
 */
final class Exchange {
  private static final System.Logger LOG = System.getLogger(Exchange.class.getName());

  /** Hashing and parsing a larger body would hold up the event loop's other requests. */
  private static final int INLINE_BYTES = 64 * 1024;

  private static final Reply CLIENT_GONE =
      Reply.error(ErrorType.SERVICE_UNAVAILABLE, "The client has hung up").unsent();

  /** Takes the reply, on the event loop. A large one comes with the room that it holds. */
  interface Receiver {
    void replied(Reply reply, MemoryBudget.@Nullable Share room);
  }

  private final Channel channel;
  private final Shared shared;
  private final RequestBody body;
  private final Receiver receiver;
  private final Gate.Guard guard;
  private final HttpCaller caller;

  private AsciiString target = AsciiString.EMPTY_STRING;
  private Operation operation = Operation.UNKNOWN;
  private long startedAt;
  private volatile @Nullable CompletableFuture<Boolean> permit;

  Exchange(Channel channel, Shared shared, RequestBody body, Receiver receiver) {
    this.channel = channel;
    this.shared = shared;
    this.body = body;
    this.receiver = receiver;
    this.guard = shared.gate().guard();
    this.caller = new HttpCaller(channel, shared.loop(), shared.budget());
  }

  /** Notes a request whose head has arrived. */
  void begin(Head head, long now) {
    startedAt = now;
    AsciiString named =
        Objects.requireNonNullElse(head.get(Headers.TARGET), AsciiString.EMPTY_STRING);
    if (!Headers.same(named, target)) {
      target = AsciiString.cached(named.toString());
      operation = Operation.ofTarget(target.toString());
    }
  }

  /** Whether the latest request may change something. */
  boolean mayWrite() {
    return !operation.effect().onlyReads();
  }

  /** Serves a plain request. Its head is not used after this returns. */
  void serve(Head head, byte[] whole) {
    await(ask(head, whole, null, false));
  }

  /** Serves a request whose body has been collected. */
  void serve(Head head) {
    String encoding = Objects.toString(head.get(HttpHeaderNames.CONTENT_ENCODING), null);
    if (body.length() > INLINE_BYTES || encoding != null) {
      caller.workers().execute(() -> await(ask(head, null, encoding, true)));
    } else {
      await(ask(head, null, null, false));
    }
  }

  /** Counts the request, and frees its memory. */
  void end(Reply reply, long now) {
    body.release();
    if (reply != CLIENT_GONE) {
      shared.meters().record(operation, reply, now - startedAt);
    }
  }

  /** The client has gone. A request under way still ends with a reply to the receiver. */
  void abandon() {
    caller.markGone();
    CompletableFuture<Boolean> awaited = permit;
    if (awaited != null) {
      awaited.complete(false);
    }
  }

  private CompletableFuture<Reply> ask(
      Head head, byte @Nullable [] whole, @Nullable String encoding, boolean onWorker) {
    try {
      byte[] raw = whole != null ? whole : body.take();
      Backend backend = guard.admit(head, raw);
      byte[] json = body.decode(raw, encoding);
      if (operation == Operation.DESCRIBE_ENDPOINTS) {
        return CompletableFuture.completedFuture(
            Discovery.describeEndpoints(head, channel.localAddress()));
      }
      Request request =
          new Request(
              operation,
              target.toString(),
              json,
              CacheControlHeader.of(head),
              TracedCaller.of(caller, head));
      return mayWrite() ? write(backend, request, onWorker) : backend.handle(request);
    } catch (RuntimeException | Error fault) {
      return CompletableFuture.failedFuture(fault);
    }
  }

  /**
   * Starts a write, unless its client has gone or its reply might not fit. It first waits for a
   * poll, because a hang-up may already lie behind the request in the socket.
   */
  private CompletableFuture<Reply> write(Backend backend, Request request, boolean onWorker) {
    boolean returnsItem = WritePermits.areNeededBy(request);
    CompletableFuture<Boolean> turn =
        returnsItem ? shared.permits().acquire() : CompletableFuture.completedFuture(true);
    permit = returnsItem ? turn : null;
    Executor thread = onWorker ? caller.workers() : Runnable::run;
    return turn.thenComposeAsync(
        granted -> {
          if (caller.isGone()) {
            return CompletableFuture.completedFuture(CLIENT_GONE);
          }
          if (!granted) {
            throw new DynamoException(
                ErrorType.THROTTLING, "Too many writes that return items are waiting in Flywheel");
          }
          if (returnsItem) {
            shared.budget().requireRoomToKeep();
          }
          return backend.handle(request);
        },
        task -> shared.loop().runAfterNextPoll(() -> thread.execute(task)));
  }

  private void await(CompletableFuture<Reply> answer) {
    if (answer.isDone() && !answer.isCompletedExceptionally()) {
      deliver(answer.join());
    } else {
      var unused = answer.exceptionally(Exchange::errorReply).thenAccept(this::deliver);
    }
  }

  /** Runs on any thread, so that a large reply is counted before it queues for the event loop. */
  private void deliver(Reply reply) {
    MemoryBudget.Share room;
    try {
      room = roomFor(reply);
    } catch (DynamoException noRoom) {
      deliver(Reply.error(noRoom));
      return;
    }
    CompletableFuture<Boolean> held = permit;
    if (held != null) {
      permit = null;
      if (held.join()) {
        shared.permits().release();
      }
    }
    if (shared.loop().isCurrent()) {
      receiver.replied(reply, room);
    } else {
      shared.loop().run(() -> receiver.replied(reply, room));
    }
  }

  /** Room is refused only if the request changed nothing, and so can safely be sent again. */
  private MemoryBudget.@Nullable Share roomFor(Reply reply) {
    if (reply.length() <= MemoryBudget.FREE_BYTES) {
      return null;
    }
    boolean mustKeep = mayWrite() && reply.status() != 400;
    MemoryBudget.Share room =
        shared.budget().share(mustKeep ? Purpose.WRITE_REPLY : Purpose.READ_REPLY);
    if (mustKeep) {
      room.keep(reply.length());
    } else {
      room.take(reply.length());
    }
    return room;
  }

  private static Reply errorReply(Throwable fault) {
    Throwable cause = fault instanceof CompletionException ? fault.getCause() : fault;
    if (cause instanceof DynamoException refused) {
      return Reply.error(refused);
    }
    LOG.log(Level.ERROR, "A request failed unexpectedly", fault);
    return Reply.error(ErrorType.INTERNAL_SERVER_ERROR, "Internal server error");
  }
}
