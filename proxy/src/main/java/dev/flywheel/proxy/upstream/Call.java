package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.proxy.http.Headers;
import io.netty.buffer.Unpooled;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.internal.buffer.BufferInternal;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;

/** One request to the upstream, from its signature to its reply or deadline. Owned by a context. */
final class Call {
  /** What all calls to one upstream share. */
  record Route(
      Vertx vertx,
      HttpClient client,
      Upstream upstream,
      Credentials credentials,
      Signer signer,
      Duration timeout,
      Complaints complaints) {}

  private final Route route;
  private final Context context;
  private final Request request;
  private final URI endpoint;
  private final Consumer<Reply> onReply;
  private final ReplyBody replyBody;

  private long timer;
  private @Nullable HttpClientRequest sent;
  private boolean resent;
  private boolean finished;

  Call(Route route, Context context, Request request, Consumer<Reply> onReply) {
    this.route = route;
    this.context = context;
    this.request = request;
    this.endpoint = route.upstream().endpointFor(request);
    this.onReply = onReply;
    this.replyBody = new ReplyBody(request, isReadOnly());
  }

  void start() {
    timer = route.vertx().setTimer(Math.max(1, route.timeout().toMillis()), id -> timedOut());
    authenticate();
  }

  private void authenticate() {
    CompletableFuture<AwsCredentials> credentials = route.credentials().latest();
    if (!credentials.isDone()) {
      var unused =
          credentials.whenComplete((found, none) -> context.runOnContext(v -> authenticate()));
    } else if (credentials.isCompletedExceptionally()) {
      finish(
          Reply.error(
              ErrorType.MISSING_AUTHENTICATION_TOKEN,
              "Flywheel has no AWS credentials for its upstream. Its log says what it tried."));
    } else if (!finished) {
      connect(credentials.join());
    }
  }

  private void connect(AwsCredentials credentials) {
    boolean tls = endpoint.getScheme().equals("https");
    RequestOptions options =
        new RequestOptions()
            .setMethod(HttpMethod.POST)
            .setSsl(tls)
            .setHost(endpoint.getHost())
            .setPort(endpoint.getPort() >= 0 ? endpoint.getPort() : tls ? 443 : 80)
            .setURI(endpoint.getRawPath())
            // Or a call past its deadline would stay in the pool's queue, with its body.
            .setConnectTimeout(route.timeout().toMillis());
    try {
      route
          .client()
          .request(options)
          .onComplete(http -> send(http, credentials), cause -> fail("cannot be reached", cause));
    } catch (IllegalStateException closed) {
      finish(Reply.error(ErrorType.SERVICE_UNAVAILABLE, "Flywheel is stopping").unsent());
    }
  }

  private void send(HttpClientRequest http, AwsCredentials credentials) {
    if (finished) {
      // The client was told that it was not sent, so it never must be.
      http.exceptionHandler(ignored -> {}).reset();
      return;
    }
    route.signer().sign(endpoint, request, credentials, http.headers());
    sent = http;
    http.send(BufferInternal.buffer(Unpooled.wrappedBuffer(request.body())))
        .compose(response -> replyBody.read(response).map(body -> read(response, body)))
        .onComplete(this::finish, cause -> broken(credentials, cause));
  }

  private Reply read(HttpClientResponse response, byte[] body) {
    Reply reply = Reply.of(response.statusCode(), body);
    String crc32 = response.getHeader(Headers.CRC32);
    if (crc32 != null && !crc32.equals(Integer.toUnsignedString(reply.crc32()))) {
      throw new IllegalStateException("its reply does not match its CRC32");
    }
    boolean understood =
        reply.isOk() ? body.length > 0 && body[0] == '{' : !reply.errorName().isEmpty();
    if (!understood && reply.status() < 500 && reply.status() != 413 && reply.status() != 429) {
      return unavailable("does not speak DynamoDB's API: it answered HTTP " + reply.status());
    }
    route.complaints().answered(endpoint, reply);
    return reply;
  }

  /** A pooled connection can die unnoticed. Only what changes nothing is safe to send again. */
  private void broken(AwsCredentials credentials, Throwable cause) {
    if (isReadOnly() && cause instanceof DynamoException noRoom) {
      finish(Reply.error(noRoom));
    } else if (isReadOnly() && !resent && !finished) {
      resent = true;
      connect(credentials);
    } else {
      fail("failed before it had answered", cause);
    }
  }

  private boolean isReadOnly() {
    return request.operation().effect().onlyReads();
  }

  private void timedOut() {
    fail("did not answer within " + route.timeout().toMillis() + " ms", null);
    if (sent != null) {
      sent.reset();
    }
  }

  private void fail(String what, @Nullable Throwable cause) {
    if (!finished) {
      Reply reply = unavailable(cause == null ? what : what + ": " + rootMessage(cause));
      finish(sent == null ? reply.unsent() : reply);
    }
  }

  /** "Failed to create SSL connection" does not say that the certificate is another host's. */
  private static String rootMessage(Throwable failure) {
    return failure.getCause() != null
        ? rootMessage(failure.getCause())
        : Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
  }

  private Reply unavailable(String what) {
    String message = "Flywheel's upstream " + endpoint + " " + what;
    route.complaints().complain(message);
    return Reply.error(ErrorType.SERVICE_UNAVAILABLE, message);
  }

  private void finish(Reply reply) {
    if (!finished) {
      finished = true;
      route.vertx().cancelTimer(timer);
      try (replyBody) {
        onReply.accept(reply);
      }
    }
  }
}
