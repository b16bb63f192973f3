package dev.flywheel.client;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.proxy.metrics.Protocol;
import dev.flywheel.proxy.metrics.RequestMeters;
import dev.flywheel.proxy.socket.LocalCaller;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Hands requests to the cache on their own threads, counts them, and sees that each one ends. */
final class Entrance {
  private static final Reply CUT_SHORT =
      Reply.error(ErrorType.SERVICE_UNAVAILABLE, "The client was closed before the answer came");

  /** One request to the cache. A call makes another for each of the SDK's retries. */
  record Attempt(Request request, LocalCaller caller, CompletableFuture<Reply> reply) {}

  private final Backend front;
  private final Supplier<LocalCaller> callers;
  private final RequestMeters meters;
  private final Set<Attempt> underWay = ConcurrentHashMap.newKeySet();
  private final Set<CompletableFuture<?>> calls = ConcurrentHashMap.newKeySet();
  private volatile boolean closing;
  private volatile boolean closed;

  Entrance(Backend front, Vertx vertx, RequestMeters meters) {
    this.front = front;
    this.callers = LocalCaller.on(vertx);
    this.meters = meters;
  }

  /** A closed cache hears of no more writes, so not even a hit may be given. */
  void requireOpen() {
    refuseIf(closing);
  }

  /** Makes a call to the SDK, which a close either refuses or waits for, retries and all. */
  @SuppressWarnings("CollectionUndefinedEquality") // Each future is equal only to itself.
  <T> CompletableFuture<T> awaitedByClose(Supplier<CompletableFuture<T>> call) {
    CompletableFuture<Void> end = new CompletableFuture<>();
    calls.add(end);
    return Calls.andFinally(
        () -> {
          requireOpen();
          return call.get();
        },
        failure -> {
          calls.remove(end);
          end.complete(null);
        });
  }

  /** Sends the request that the function makes for a new caller. */
  Attempt send(Function<Caller, Request> from) {
    long start = System.nanoTime();
    LocalCaller caller = callers.get();
    Request request = from.apply(caller);
    Attempt attempt = new Attempt(request, caller, new CompletableFuture<>());
    // A write is noted before the check, so that a close cannot miss it. Hits are spared the set.
    boolean writes = !request.operation().effect().onlyReads();
    if (writes) {
      note(attempt);
    }
    CompletableFuture<Reply> answer;
    try {
      refuseIf(closed);
      answer = front.handle(request);
    } catch (RuntimeException | Error failure) {
      attempt.reply.completeExceptionally(failure);
      throw failure;
    }
    if (!writes && !answer.isDone()) {
      note(attempt);
    }
    var unused =
        answer.thenAccept(
            reply -> {
              meters.record(
                  Protocol.LIBRARY, request.operation(), reply, System.nanoTime() - start);
              attempt.reply.complete(reply);
            });
    return attempt;
  }

  /** Takes no more calls, waits for those under way, and fails any that outlast the wait. */
  void close(Duration patience) {
    closing = true;
    boolean interrupted = Thread.interrupted();
    try {
      // A write can still be under way after its call has timed out.
      CompletableFuture.allOf(
              Stream.concat(calls.stream(), underWay.stream().map(Attempt::reply))
                  .toArray(CompletableFuture<?>[]::new))
          .get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
    } catch (ExecutionException | TimeoutException e) {
      // Their callers hear of it.
    }
    closed = true;
    underWay.forEach(Entrance::cutShort);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static void refuseIf(boolean tooLate) {
    if (tooLate) {
      throw new IllegalStateException("This Flywheel client has been closed");
    }
  }

  private void note(Attempt attempt) {
    underWay.add(attempt);
    var unused = attempt.reply.whenComplete((reply, failure) -> underWay.remove(attempt));
    if (closed) {
      cutShort(attempt);
    }
  }

  private static void cutShort(Attempt attempt) {
    attempt.caller.markGone();
    attempt.reply.complete(CUT_SHORT);
  }
}
