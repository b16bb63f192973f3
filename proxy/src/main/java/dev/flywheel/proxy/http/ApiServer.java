package dev.flywheel.proxy.http;

import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.proxy.metrics.RequestMeters;
import io.vertx.core.Context;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.ServerSSLOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Serves DynamoDB's JSON protocol over HTTP/1.1, with listeners on each event loop. */
public final class ApiServer {
  private final Listener listener;
  private final Gate gate;
  private final RequestMeters meters;
  private final MemoryBudget budget;
  private final WritePermits permits;
  private final List<NetServer> servers = new CopyOnWriteArrayList<>();

  private ApiServer(Listener listener, Gate gate, RequestMeters meters) {
    this.listener = listener;
    this.gate = gate;
    this.meters = meters;
    this.budget = new MemoryBudget(listener.spareHeap() / 2);
    this.permits = new WritePermits(listener.spareHeap() / 4);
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

  /** Gives new connections this certificate. The server must have been started with one. */
  public Future<?> serve(ServerCertificate certificate) {
    ServerSSLOptions options = new ServerSSLOptions();
    options.setKeyCertOptions(certificate.options());
    return Future.all(servers.stream().map(server -> server.updateSSLOptions(options)).toList());
  }

  /** Stops accepting, and completes when the requests under way are answered or time is up. */
  public Future<?> drain(Duration grace) {
    return Future.join(servers.stream().map(server -> server.shutdown(grace)).toList());
  }

  private Future<?> listen(Context context) {
    NetServerOptions options = new NetServerOptions().setAcceptBacklog(4096);
    if (listener.tls() != null) {
      options.setSsl(true).setKeyCertOptions(listener.tls().options());
    }
    Connections connections =
        new Connections(
            new Shared(
                new Loop(context),
                gate,
                meters,
                budget,
                permits,
                new PlainRequest(),
                new ReplyEncoder(listener.reportsCache())),
            Math.max(1, listener.maxConnections() / listener.threads()));
    connections.startSweeping();
    return Localhost.listen(
        listener.host(),
        listener.port(),
        /* shared= */ true,
        address ->
            context
                .owner()
                .createNetServer(options)
                .connectHandler(connections::open)
                .exceptionHandler(brokenHandshake -> {})
                .listen(address)
                .onSuccess(servers::add)
                .map(NetServer::actualPort));
  }
}
