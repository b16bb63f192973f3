package dev.flywheel.app.server;

import dev.flywheel.app.config.ConfigFile;
import dev.flywheel.app.config.UserError;
import dev.flywheel.proxy.admin.AdminServer;
import dev.flywheel.proxy.http.ApiServer;
import dev.flywheel.proxy.http.EventLoops;
import dev.flywheel.proxy.http.Listener;
import dev.flywheel.proxy.metrics.Metrics;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.net.URI;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Mixin;

/** What {@code serve} and {@code store} share: the ports, the guards, starting and stopping. */
public abstract sealed class ServerCommand implements Callable<Integer>, ConfigFile.User
    permits ServeCommand, StoreCommand {
  @Mixin final ListenOptions listen = new ListenOptions();
  @Mixin final AccessOptions access = new AccessOptions();
  @Mixin final StoreOptions store = new StoreOptions();

  /** Opens the backend, and all that works beside it. */
  abstract Service open(Parts parts, Vertx vertx, Metrics metrics);

  /** The bytes of heap that the service will fill. */
  abstract long cacheSize();

  @Override
  public void configure(ConfigFile file) {
    access.configure(file);
  }

  @Override
  public Integer call() throws InterruptedException {
    CountDownLatch stop = new CountDownLatch(1);
    Signals.onStop(stop::countDown);
    Logs.hold();
    try (Server server = start()) {
      System.out.println(server.banner());
      Logs.release();
      stop.await();
    }
    return 0;
  }

  /** Starts serving, or throws {@link UserError} having left nothing open. */
  public Server start() {
    listen.check(access.hasKeys());
    long spareHeap = Heap.spareBeside(cacheSize());
    Parts parts = new Parts();
    try {
      return start(parts, spareHeap);
    } catch (RuntimeException failure) {
      parts.close();
      throw failure;
    }
  }

  private Server start(Parts parts, long spareHeap) {
    Vertx vertx = EventLoops.start(listen.threads);
    parts.onClose(() -> vertx.close().await());
    Metrics metrics = parts.add(new Metrics());
    Service service = open(parts, vertx, metrics);

    Listener listener = listen.listener(service.cache() != null, spareHeap);
    ApiServer api =
        bound(
            ApiServer.start(
                vertx,
                listener,
                access.gate(service.backend(), service.region()),
                metrics.requests()),
            "--port " + listen.port + " on " + listen.host);
    parts.onClose(() -> api.drain(service.longestRequest()).await());

    AdminServer admin = new AdminServer(vertx, metrics);
    bound(
        admin.listen(listen.adminHost, listen.adminPort),
        "--admin-port " + listen.adminPort + " on " + listen.adminHost);
    admin.ready(true);
    parts.onClose(() -> admin.ready(false));

    URI endpoint = listen.endpoint(api.port());
    URI adminEndpoint = listen.adminEndpoint(admin.port());
    String banner =
        "Flywheel serves %s at %s (admin: %s, transport: %s)"
            .formatted(
                service.description(), endpoint, adminEndpoint, EventLoops.transport().name());
    return new Server(parts, endpoint, adminEndpoint, banner);
  }

  private static <T> T bound(Future<T> listening, String address) {
    try {
      return listening.toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException failure) {
      Throwable cause = failure.getCause() == null ? failure : failure.getCause();
      String why = String.valueOf(cause.getMessage()).replaceFirst("^bind.*?failed.*?: ", "");
      throw new UserError("cannot listen at " + address + ": " + why);
    }
  }
}
