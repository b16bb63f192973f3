package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.PoolOptions;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** DynamoDB, or anything that speaks its API, over a pool of HTTP connections. */
public final class RemoteBackend implements Backend {
  /** Per host. At 5 ms a call, that is 50,000 calls a second. */
  private static final int MAX_CONNECTIONS = 256;

  /** AWS is reported to drop a connection after 60 idle seconds. */
  private static final int IDLE_SECONDS = 45;

  /** A pool of connections, and the places of the requests that use it or wait for it. */
  private record Lane(Call.Route route, Semaphore places) {}

  private final Vertx vertx;
  private final Context home;
  private final Lane data;

  /** Streams and schemas keep hits fresh, so a crowd of misses must not hold them up. */
  private final Lane changes;

  /**
   * Makes the client, which connects on demand.
   *
   * @param maxWaiting how many requests may be under way or queued before more are throttled
   */
  public RemoteBackend(
      Vertx vertx, Upstream upstream, Credentials credentials, Duration timeout, int maxWaiting) {
    this.vertx = vertx;
    home = vertx.getOrCreateContext();
    Signer signer = new Signer(upstream.region());
    Complaints complaints = new Complaints();
    Supplier<Lane> lane =
        () ->
            new Lane(
                new Call.Route(
                    vertx,
                    client(vertx, timeout),
                    upstream,
                    credentials,
                    signer,
                    timeout,
                    complaints),
                new Semaphore(maxWaiting));
    data = lane.get();
    changes = lane.get();
  }

  private static HttpClient client(Vertx vertx, Duration timeout) {
    return vertx
        .httpClientBuilder()
        .with(
            new HttpClientOptions()
                .setVerifyHost(true)
                .setKeepAliveTimeout(IDLE_SECONDS)
                .setMaxChunkSize(64 * 1024)
                .setConnectTimeout((int) Math.max(1, timeout.toMillis())))
        .with(new PoolOptions().setHttp1MaxSize(MAX_CONNECTIONS).setMaxWaitQueueSize(-1))
        // A reset reaches its call, and Vert.x would log it too.
        .withConnectHandler(connection -> connection.exceptionHandler(reset -> {}))
        .build();
  }

  /** Makes one harmless call, so that a wrong URL or key is in the log before the first request. */
  public void probe() {
    var unused =
        handle(Request.of(Operation.DESCRIBE_TABLE, Json.object().put("TableName", "flywheel")));
  }

  @Override
  public CompletableFuture<Reply> handle(Request request) {
    Operation operation = request.operation();
    boolean watches =
        operation == Operation.DESCRIBE_TABLE
            || operation.effect() == Operation.Effect.READS_STREAM;
    Lane lane = watches ? changes : data;
    if (!lane.places().tryAcquire()) {
      return CompletableFuture.completedFuture(
          Reply.error(ErrorType.THROTTLING, "Too many requests are waiting for Flywheel's upstream")
              .unsent());
    }
    CompletableFuture<Reply> result = new CompletableFuture<>();
    Context current = Vertx.currentContext();
    boolean onLoop = Context.isOnEventLoopThread() && current != null && current.owner() == vertx;
    Call call =
        new Call(
            lane.route(),
            onLoop ? current : home,
            request,
            reply -> {
              lane.places().release();
              result.complete(reply);
            });
    if (onLoop) {
      call.start();
    } else {
      home.runOnContext(ignored -> call.start());
    }
    return result;
  }

  @Override
  public boolean indexesLag() {
    return true;
  }
}
