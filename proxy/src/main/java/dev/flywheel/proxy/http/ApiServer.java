package dev.flywheel.proxy.http;

import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.proxy.metrics.RequestMeters;
import io.vertx.core.Context;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.internal.ContextInternal;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** Serves DynamoDB's JSON protocol over HTTP/1.1, with one listener on each event loop. */
public final class ApiServer {
  private final Listener listener;
  private final Gate gate;
  private final RequestMeters meters;
  private final MemoryBudget budget;
  private final List<HttpServer> servers = new CopyOnWriteArrayList<>();

  private ApiServer(Listener listener, Gate gate, RequestMeters meters) {
    this.listener = listener;
    this.gate = gate;
    this.meters = meters;
    this.budget = new MemoryBudget(listener.spareHeap() / 2);
  }

  /** Starts listening. The gate gives each request its backend. */
  public static Future<ApiServer> start(
      Vertx vertx, Listener listener, Gate gate, RequestMeters meters) {
    ApiServer server = new ApiServer(listener, gate, meters);
    return vertx
        .deployVerticle(
            () -> (Deployable) server::listen,
            new DeploymentOptions().setInstances(listener.threads()))
        .map(server);
  }

  public int port() {
    return servers.get(0).actualPort();
  }

  /** Stops accepting, and completes when the requests under way are answered or time is up. */
  public Future<?> drain(Duration grace) {
    return Future.join(
        servers.stream()
            .map(server -> server.shutdown(grace.toMillis(), TimeUnit.MILLISECONDS))
            .toList());
  }

  private Future<?> listen(Context context) {
    HttpServerOptions options =
        new HttpServerOptions()
            .setAcceptBacklog(4096)
            .setHttp2ClearTextEnabled(false)
            .setStrictThreadMode(true);
    if (listener.tls() != null) {
      options.setSsl(true).setKeyCertOptions(listener.tls().options());
    }
    Connections connections =
        new Connections(
            new Loop(
                (ContextInternal) context,
                gate,
                meters,
                budget,
                new ReplyHeaders(listener.reportsCache())),
            Math.max(1, listener.maxConnections() / listener.threads()));
    context.owner().setPeriodic(Connections.SWEEP_MILLIS, id -> connections.sweep());
    return context
        .owner()
        .createHttpServer(options)
        .connectionHandler(connections::open)
        .requestHandler(connections::handle)
        .exceptionHandler(brokenHandshake -> {})
        .listen(listener.address())
        .onSuccess(servers::add);
  }
}
