package dev.flywheel.proxy.socket;

import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.proxy.metrics.RequestMeters;
import io.vertx.core.Context;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.ServerSSLOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** A server's front doors. Each listens on every event loop, and all share the limits. */
public final class Ports {
  /** One event loop. */
  private record Acceptor(Context context, Connections connections) {}

  private final Listener listener;
  private final List<Acceptor> acceptors = new CopyOnWriteArrayList<>();
  private final List<NetServer> servers = new CopyOnWriteArrayList<>();
  private final AtomicInteger doors = new AtomicInteger();

  private Ports(Listener listener) {
    this.listener = listener;
  }

  /** Prepares the event loops. No port is open yet. */
  public static Future<Ports> start(Vertx vertx, Listener listener, RequestMeters meters) {
    Ports ports = new Ports(listener);
    MemoryBudget budget = new MemoryBudget(listener.spareHeap() / 2);
    WritePermits permits = new WritePermits(listener.spareHeap() / 4);
    int perLoop = Math.max(1, listener.maxConnections() / listener.threads());
    Supplier<Deployable> oneLoop =
        () ->
            context -> {
              Connections connections =
                  new Connections(new Loop(context), meters, budget, permits, perLoop);
              connections.startSweeping();
              ports.acceptors.add(new Acceptor(context, connections));
              return Future.succeededFuture();
            };
    return vertx
        .deployVerticle(oneLoop, new DeploymentOptions().setInstances(listener.threads()))
        .map(ports);
  }

  /**
   * Starts listening.
   *
   * @param port 0 for any free port
   * @return the port
   */
  public Future<Integer> open(int port, Door door) {
    int group = doors.incrementAndGet();
    List<Future<Integer>> bound = new ArrayList<>();
    for (Acceptor acceptor : acceptors) {
      Promise<Integer> listening = Promise.promise();
      acceptor.context.runOnContext(
          ignored -> listen(acceptor, port, group, door).onComplete(listening));
      bound.add(listening.future());
    }
    return Future.all(bound).map(all -> all.resultAt(0));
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

  private Future<Integer> listen(Acceptor acceptor, int port, int group, Door door) {
    NetServerOptions options = new NetServerOptions().setAcceptBacklog(4096);
    if (listener.tls() != null) {
      options.setSsl(true).setKeyCertOptions(listener.tls().options());
    }
    Handler<NetSocket> handler = acceptor.connections.handlerFor(door);
    return Localhost.listen(
        listener.host(),
        port,
        group,
        address ->
            acceptor
                .context
                .owner()
                .createNetServer(options)
                .connectHandler(handler)
                .exceptionHandler(brokenHandshake -> {})
                .listen(address)
                .onSuccess(servers::add)
                .map(NetServer::actualPort));
  }
}
