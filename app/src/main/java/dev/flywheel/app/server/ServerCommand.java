package dev.flywheel.app.server;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.flywheel.app.config.ConfigFile;
import dev.flywheel.app.config.UserError;
import dev.flywheel.proxy.admin.AdminGuard;
import dev.flywheel.proxy.admin.AdminServer;
import dev.flywheel.proxy.admin.Status;
import dev.flywheel.proxy.http.ApiServer;
import dev.flywheel.proxy.http.EventLoops;
import dev.flywheel.proxy.http.Listener;
import dev.flywheel.proxy.metrics.Metrics;
import dev.flywheel.proxy.metrics.StoreFigures;
import dev.flywheel.store.PartitionStatus;
import dev.flywheel.store.Store;
import dev.flywheel.store.partition.Access;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.net.URI;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Mixin;

/** What {@code serve} and {@code store} share: the ports, the guards, starting and stopping. */
public abstract sealed class ServerCommand implements Callable<Integer>, ConfigFile.User
    permits ServeCommand, StoreCommand {
  @Mixin final ListenOptions listen = new ListenOptions();
  @Mixin final AccessOptions access = new AccessOptions();
  @Mixin final StoreOptions store = new StoreOptions();

  private long memoryLimit;
  private BooleanSupplier diskFailed = () -> false;

  /** Opens the backend, and all that works beside it. */
  abstract Service open(Parts parts, Vertx vertx, Metrics metrics, Status status);

  /** The bytes of heap that the service will fill. */
  abstract long cacheSize();

  /** The same, unless it is left to depend on the heap. */
  abstract OptionalLong givenCacheSize();

  abstract boolean hasStore();

  @Override
  public void configure(ConfigFile file) {
    access.configure(file);
    memoryLimit = MemoryPlan.findLimit();
  }

  /** The flags with which a JVM that runs this fits in memory. Throws {@link UserError} if none. */
  public List<String> javaFlags() {
    listen.check(access.hasKeys());
    return memoryPlan().javaFlags(givenCacheSize());
  }

  private MemoryPlan memoryPlan() {
    int processors = Math.max(listen.threads, Runtime.getRuntime().availableProcessors());
    return new MemoryPlan(memoryLimit, hasStore(), processors);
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
    // Opened early to be closed late: scrapes go on while requests drain.
    ScheduledExecutorService worker = parts.thread("flywheel-admin");
    Metrics metrics = parts.add(new Metrics());
    Status status = new Status(metrics);
    Service service = open(parts, vertx, metrics, status);
    status.add("serves", () -> TextNode.valueOf(service.description().replaceFirst(",$", "")));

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

    AdminServer admin = startAdmin(parts, worker, vertx, metrics, status);

    URI endpoint = listen.endpoint(api.port());
    URI adminEndpoint = listen.admin.endpoint(admin.port());
    String banner =
        "Flywheel serves %s at %s (admin: %s, transport: %s)"
            .formatted(
                service.description(), endpoint, adminEndpoint, EventLoops.transport().name());
    return new Server(parts, endpoint, adminEndpoint, banner);
  }

  private AdminServer startAdmin(
      Parts parts, ScheduledExecutorService worker, Vertx vertx, Metrics metrics, Status status) {
    long period = Status.SAMPLE_PERIOD.toMillis();
    var unused =
        worker.scheduleWithFixedDelay(status::sample, period, period, TimeUnit.MILLISECONDS);
    AdminOptions at = listen.admin;
    AdminGuard guard = new AdminGuard(at.token(), at.host(), access.hasKeys());
    AdminServer admin = new AdminServer(vertx, metrics, status, guard, worker, diskFailed);
    bound(admin.listen(at.host(), at.port()), "--admin-port " + at.port() + " on " + at.host());
    admin.ready(true);
    parts.onClose(() -> admin.ready(false));
    return admin;
  }

  /** Opens the bundled store, and shows its partitions and its health on the admin port. */
  Store openStore(Parts parts, Metrics metrics) {
    Store opened = store.open(parts, memoryPlan().storeCaches());
    diskFailed = opened::diskFailed;
    metrics.watch(
        new StoreFigures(
            () -> opened.partitions().stream().map(ServerCommand::figures).toList(),
            opened::splits));
    return opened;
  }

  private static StoreFigures.Partition figures(PartitionStatus partition) {
    double reads = partition.readUnitsPerSecond();
    double writes = partition.writeUnitsPerSecond();
    return new StoreFigures.Partition(
        partition.table(),
        partition.id(),
        partition.firstHash(),
        partition.lastHash(),
        partition.sizeBytes(),
        partition.itemCount(),
        reads,
        writes,
        Math.max(reads / Access.READ.partitionLimit(), writes / Access.WRITE.partitionLimit()));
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
