package dev.flywheel.app.server;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.flywheel.app.config.ConfigFile;
import dev.flywheel.app.config.Reading;
import dev.flywheel.app.config.UserError;
import dev.flywheel.protocol.Unawaited;
import dev.flywheel.proxy.access.ChangingGate;
import dev.flywheel.proxy.admin.AdminGuard;
import dev.flywheel.proxy.admin.AdminServer;
import dev.flywheel.proxy.admin.Status;
import dev.flywheel.proxy.dax.DaxGate;
import dev.flywheel.proxy.http.HttpDoor;
import dev.flywheel.proxy.iam.enforce.Home;
import dev.flywheel.proxy.metrics.Metrics;
import dev.flywheel.proxy.socket.EventLoops;
import dev.flywheel.proxy.socket.Listener;
import dev.flywheel.proxy.socket.Ports;
import dev.flywheel.store.Store;
import dev.flywheel.store.catalog.Arns;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** What {@code serve} and {@code store} share: the ports, the guards, starting and stopping. */
public abstract sealed class ServerCommand
    implements Callable<Integer>, ConfigFile.User, Reading.Repeater
    permits ServeCommand, StoreCommand {
  private static final System.Logger LOG = System.getLogger(ServerCommand.class.getName());

  @Mixin final ListenOptions listen = new ListenOptions();
  @Mixin final AccessOptions access = new AccessOptions();
  @Mixin final StoreOptions store = new StoreOptions();

  @Mixin final LogOptions logs = new LogOptions();

  private final CompletableFuture<UserError> failure = new CompletableFuture<>();
  private @Nullable Reading reading;
  private @Nullable Supplier<Reading> readAgain;
  private long memoryLimit;
  private @Nullable Store bundled;
  private volatile boolean warmingUp;

  /** Opens the backend, and all that works beside it. */
  abstract Service open(Parts parts, Vertx vertx, Metrics metrics, Status status);

  /** The bytes of heap that the service will fill. */
  abstract long cacheSize();

  /** The same, unless it is left to depend on the heap. */
  abstract OptionalLong givenCacheSize();

  abstract boolean hasStore();

  /** How long a {@link JitWarmUp} may put off being ready, or zero for none. */
  abstract Duration jitWarmUp();

  /** Opens the port for DAX's protocol and gives its URL, if this command is to have one. */
  abstract @Nullable URI openDaxPort(
      Ports ports, DaxGate gate, Metrics metrics, long spareHeap, Parts parts);

  @Override
  public void configure(ConfigFile file) {
    access.configure(file);
    memoryLimit = MemoryPlan.findLimit();
  }

  @Override
  public void readFrom(Reading first, Supplier<Reading> again) {
    reading = first;
    readAgain = again;
  }

  /** The flags with which a JVM that runs this fits in memory. Throws {@link UserError} if none. */
  public List<String> javaFlags() {
    listen.check(access.hasKeys());
    List<String> flags = memoryPlan().javaFlags(givenCacheSize());
    return store.inMemory ? MemoryPlan.startingSmall(flags) : flags;
  }

  private MemoryPlan memoryPlan() {
    int processors = Math.max(listen.threads, Runtime.getRuntime().availableProcessors());
    return new MemoryPlan(memoryLimit, hasStore(), processors);
  }

  @Override
  public Integer call() throws InterruptedException {
    CountDownLatch stop = new CountDownLatch(1);
    Signals.onStop(stop::countDown);
    CompletableFuture<Server> started = new CompletableFuture<>();
    boolean hearsHangUp =
        Signals.onHangUp(() -> Unawaited.logFailureOf(started.thenAccept(Server::reload)));
    Logs.configure(logs);
    Logs.hold();
    warmingUp = !jitWarmUp().isZero();
    try (Server server = start()) {
      started.complete(server);
      if (warmingUp) {
        warmUp(() -> stop.getCount() == 0 || server.hasAnswered());
      }
      System.out.println(Logs.asLine(server.banner()));
      Logs.release();
      if (!hearsHangUp) {
        LOG.log(
            Level.INFO, "SIGHUP is ignored, as under nohup. To reload, run: flywheel admin reload");
      }
      Unawaited.logFailureOf(failure.thenRun(stop::countDown));
      stop.await();
    }
    if (failure.isDone()) {
      throw failure.join();
    }
    return 0;
  }

  /** The ports are open meanwhile. A client that does not wait ends it, and gets the cores. */
  private void warmUp(BooleanSupplier mustEnd) {
    try {
      JitWarmUp.run(jitWarmUp(), mustEnd);
    } catch (IOException | RuntimeException failure) {
      LOG.log(Level.WARNING, "The first requests will be slow, as the warm-up failed", failure);
    }
    warmingUp = false;
  }

  /** Starts serving, or throws {@link UserError} having left nothing open. */
  public Server start() {
    listen.check(access.hasKeys());
    long spareHeap = Heap.spareBeside(cacheSize());
    Parts parts = new Parts();
    try {
      return start(parts, spareHeap);
    } catch (RuntimeException e) {
      parts.close();
      throw e;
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

    Listener listener = listen.listener(spareHeap);
    Listener.Tls tls = listener.tls();
    Certificates.Checked certificate = tls == null ? null : Certificates.Checked.read(tls, vertx);
    Home home =
        hasStore()
            ? new Home("aws", store.features.region, Arns.ACCOUNT)
            : Home.ofUpstream(service.region());
    ChangingGate gate =
        new ChangingGate(service.backend(), home, service.region(), service.ownKey(), spareHeap);
    access.applyTo(gate);
    metrics.requests().slowLog().logLongerThan(logs.slow);
    Ports ports = Ports.start(vertx, listener, metrics.requests()).await();
    parts.onClose(() -> ports.drain(service.longestRequest()).await());
    int port =
        bound(
            ports.open(listen.port, new HttpDoor(gate, service.cache() != null)),
            "--port " + listen.port + " on " + listen.host);
    URI daxEndpoint = openDaxPort(ports, gate, metrics, spareHeap, parts);
    if (daxEndpoint != null) {
      status.add("daxEndpoint", () -> TextNode.valueOf(daxEndpoint.toString()));
    }
    Certificates certificates =
        certificate == null ? null : new Certificates(vertx, ports, certificate);
    if (certificates != null) {
      metrics.add(certificates::export);
      repeat(worker, Certificates.POLL, certificates::poll);
    }
    AdminOptions at = listen.admin;
    AdminGuard guard = new AdminGuard(at.token(), at.host(), access.hasKeys());
    Reloads reloads =
        new Reloads(
            requireNonNull(reading),
            requireNonNull(readAgain),
            new Reloads.Targets(
                gate, guard, service.cache(), certificates, metrics.requests().slowLog()));
    metrics.add(reloads::export);
    repeat(worker, Status.SAMPLE_PERIOD, status::sample);
    Store opened = bundled;
    AdminServer admin =
        new AdminServer(
            vertx,
            metrics,
            status,
            guard,
            reloads,
            worker,
            opened == null ? () -> false : opened::diskFailed);
    bound(admin.listen(at.host(), at.port()), "--admin-port " + at.port() + " on " + at.host());
    admin.readyUnless(() -> warmingUp ? Optional.of("warming up Java") : service.obstacle().get());
    Unawaited.logFailureOf(service.failure().thenAccept(failure::complete));
    parts.onClose(admin::stopping);

    URI endpoint = listen.endpoint(port);
    status.add("endpoint", () -> TextNode.valueOf(endpoint.toString()));
    if (service.region() != null) {
      status.add("region", () -> TextNode.valueOf(service.region()));
    }
    URI adminEndpoint = listen.admin.endpoint(admin.port());
    String banner =
        "Flywheel serves %s at %s (admin: %s, %stransport: %s)"
            .formatted(
                service.description(),
                endpoint,
                adminEndpoint,
                daxEndpoint == null ? "" : "DAX: " + daxEndpoint + ", ",
                EventLoops.transport().name());
    return new Server(
        parts,
        endpoint,
        adminEndpoint,
        daxEndpoint,
        banner,
        status,
        metrics.requests(),
        () -> worker.execute(reloads::reloadForSignal),
        opened,
        gate);
  }

  private static void repeat(ScheduledExecutorService thread, Duration period, Runnable task) {
    var unused =
        thread.scheduleWithFixedDelay(
            task, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Opens the bundled store, and shows its partitions and its health on the admin port. */
  Store openStore(Parts parts, Metrics metrics) {
    Reading options = requireNonNull(reading);
    if (store.inMemory && options.isGiven("--data-dir")) {
      throw new UserError("--in-memory keeps nothing, and so cannot go with --data-dir");
    }
    Store opened =
        store.open(
            parts,
            store.inMemory ? MemoryPlan.LEAST_STORE_CACHES : memoryPlan().storeCaches(),
            access.keys());
    bundled = opened;
    StoreMetrics.watch(opened, metrics);
    return opened;
  }

  static <T> T bound(Future<T> listening, String address) {
    try {
      return listening.toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      String why = String.valueOf(cause.getMessage()).replaceFirst("^bind.*?failed.*?: ", "");
      throw new UserError("cannot listen at " + address + ": " + why);
    }
  }
}
