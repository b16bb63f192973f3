package dev.flywheel.proxy.admin;

import dev.flywheel.proxy.metrics.Metrics;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;

/** The admin port: metrics and health checks. */
public final class AdminServer {
  private static final int IDLE_SECONDS = 120;

  private final Vertx vertx;
  private final Metrics metrics;
  private final HttpServer server;
  private volatile boolean ready;

  public AdminServer(Vertx vertx, Metrics metrics) {
    this.vertx = vertx;
    this.metrics = metrics;
    HttpServerOptions options =
        new HttpServerOptions().setIdleTimeout(IDLE_SECONDS).setHttp2ClearTextEnabled(false);
    server = vertx.createHttpServer(options).requestHandler(this::handle);
  }

  public Future<?> listen(String host, int port) {
    return server.listen(port, host);
  }

  public int port() {
    return server.actualPort();
  }

  /** Says whether requests are served, whatever the upstream's or the fleet's health. */
  public void ready(boolean ready) {
    this.ready = ready;
  }

  private void handle(HttpServerRequest request) {
    HttpServerResponse response = request.response();
    response.putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8");
    switch (String.valueOf(request.path())) {
      case "/metrics" ->
          vertx
              .executeBlocking(metrics::scrape, false)
              .onSuccess(response::end)
              .onFailure(failure -> response.setStatusCode(500).end());
      case "/healthz" -> response.end("ok\n");
      case "/readyz" ->
          response.setStatusCode(ready ? 200 : 503).end(ready ? "ready\n" : "not ready\n");
      default -> response.setStatusCode(404).end("not found\n");
    }
  }
}
