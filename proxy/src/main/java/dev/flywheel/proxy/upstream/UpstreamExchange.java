package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.proxy.upstream.Signer.Signature;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;

/**
 * One request to the upstream, from its signature to its reply. Anything that is not sure to change
 * nothing counts as a write. A write ends with its client, as it would without a proxy, and is sent
 * again only after the upstream has refused our signature. Owned by its pool's event loop.
 */
final class UpstreamExchange implements ConnectionPool.Waiter, ReplyReader.Receiver {
  /** What all exchanges with one upstream share. */
  record Shared(Credentials credentials, UpstreamClock clock, Timeouts timeouts, UpstreamLog log) {}

  /** What one event loop's exchanges with one endpoint share. Only DynamoDB's own has an outage. */
  record Route(ConnectionPool pool, Signer signer, Watch watch, @Nullable Outage outage) {}

  /** A sending of the request whose outcome is not yet known. */
  private record Sent(Signature signature, UpstreamConnection connection, ReplyReader reader) {}

  private final Shared shared;
  private final Route route;
  private final ConnectionPool pool;
  private final Request request;
  private final Consumer<Reply> onReply;
  private final long startedAt = System.nanoTime();

  private @Nullable AwsCredentials credentials;
  private @Nullable Sent sent;
  private boolean resentAfterBreak;
  private boolean resentAfterRefusal;
  private boolean finished;

  UpstreamExchange(Shared shared, Route route, Request request, Consumer<Reply> onReply) {
    this.shared = shared;
    this.route = route;
    this.pool = route.pool();
    this.request = request;
    this.onReply = onReply;
  }

  void start() {
    route.watch().add(this);
    check();
    authenticate();
  }

  @Override
  public boolean writes() {
    return !request.operation().effect().onlyReads();
  }

  private void authenticate() {
    CompletableFuture<AwsCredentials> latest = shared.credentials().latest();
    if (finished) {
      return;
    }
    if (!latest.isDone()) {
      after(latest, this::authenticate);
    } else if (latest.isCompletedExceptionally()) {
      finish(
          Reply.error(
              ErrorType.MISSING_AUTHENTICATION_TOKEN,
              "Flywheel has no AWS credentials for its upstream. Its log says what it tried."));
    } else {
      credentials = latest.join();
      pool.acquire(this);
    }
  }

  @Override
  public void connected(UpstreamConnection connection) {
    Signature signature = new Signature(Objects.requireNonNull(credentials), shared.clock().now());
    byte[] head;
    try {
      head = route.signer().head(request, signature);
    } catch (RuntimeException unsignable) {
      // The message could quote a header, and so a session token.
      fail("cannot be sent this request: " + unsignable.getClass().getSimpleName());
      pool.releaseUnused(connection);
      return;
    }
    // This is the last step before the bytes go: signing a large body takes a while too.
    if (isAbandoned()) {
      abandon();
      pool.releaseUnused(connection);
      return;
    }
    ReplyReader reader = new ReplyReader(request, connection, pool.loop(), this);
    sent = new Sent(signature, connection, reader);
    connection.send(head, request.body(), reader);
  }

  @Override
  public void unreachable(Throwable cause) {
    fail("cannot be reached: " + rootMessage(cause));
  }

  @Override
  public void answered(Reply received) {
    if (route.outage() != null) {
      route.outage().answered();
    }
    Sent answered = Objects.requireNonNull(sent);
    Reply understood = ReplyCheck.understood(request, received);
    if (understood == null) {
      fail("does not speak DynamoDB's API: it answered HTTP " + received.status());
      return;
    }
    Reply reply = understood.withRequestId(answered.reader().requestId());
    if (resentAfterRefusal || !Refusals.mayBeCurable(reply)) {
      passOn(reply);
      return;
    }
    resentAfterRefusal = true;
    sent = null;
    CompletableFuture<Boolean> cured =
        new Refusals(shared.credentials(), shared.clock())
            .cure(reply, answered.signature(), answered.reader().date());
    after(
        cured,
        () -> {
          if (cured.join()) {
            authenticate();
          } else {
            passOn(reply);
          }
        });
  }

  @Override
  public void broken(Throwable cause) {
    if (writes() || resentAfterBreak) {
      fail("failed before it had answered: " + rootMessage(cause));
    } else {
      resentAfterBreak = true;
      sent = null;
      authenticate();
    }
  }

  @Override
  public void noRoom(DynamoException refusal) {
    if (writes()) {
      // The refusal's own status would deny a write that may have happened.
      fail("answered, but the reply is lost: " + refusal.getMessage());
    } else {
      finish(Reply.error(refusal));
    }
  }

  /** Ends the exchange if its time is up, or if it is a write whose client has gone. */
  void check() {
    Timeouts timeouts = shared.timeouts();
    Duration limit = writes() && sent != null ? timeouts.sentWrite() : timeouts.request();
    long waited = System.nanoTime() - startedAt;
    if (finished || (sent != null && sent.reader().hasSucceeded())) {
      return; // The reader ends a write that has succeeded within a moment.
    }
    if (route.outage() != null && waited >= timeouts.request().toNanos()) {
      route.outage().unanswered(startedAt);
    }
    if (isAbandoned()) {
      abandon();
    } else if (waited >= limit.toNanos()) {
      timedOut(limit);
    }
  }

  /** A read goes on, since it may be a fill that other clients wait for. */
  private boolean isAbandoned() {
    return writes() && request.caller().isGone();
  }

  private void abandon() {
    stop("The client hung up before Flywheel's upstream had answered");
  }

  private void timedOut(Duration limit) {
    boolean ours = sent != null && sent.reader().isWaitingForRoom();
    if (sent != null && !ours) {
      pool.distrust(sent.connection().address());
    }
    String what = ours ? "answered, but found no room for its reply" : "did not answer";
    fail(what + " within " + limit.toMillis() + " ms");
  }

  private void passOn(Reply reply) {
    shared.log().answered(pool.host().endpoint(), request.operation(), reply);
    finish(reply);
  }

  private void fail(String what) {
    String message = "Flywheel's upstream " + pool.host().endpoint() + " " + what;
    shared.log().failed(message);
    stop(message);
  }

  private void stop(String message) {
    Reply reply = Reply.error(ErrorType.SERVICE_UNAVAILABLE, message);
    if (sent == null) {
      pool.cancel(this);
      finish(reply.unsent());
    } else {
      sent.reader().cancel();
      finish(reply.withRequestId(sent.reader().requestId()));
    }
  }

  private void finish(Reply reply) {
    if (!finished) {
      finished = true;
      route.watch().remove(this);
      onReply.accept(reply);
    }
  }

  private void after(CompletableFuture<?> event, Runnable next) {
    var unused = event.whenCompleteAsync((result, failure) -> next.run(), pool.loop());
  }

  /** A wrapper's message does not say, for one, that the certificate is another host's. */
  private static String rootMessage(Throwable failure) {
    return failure.getCause() != null
        ? rootMessage(failure.getCause())
        : Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
  }
}
