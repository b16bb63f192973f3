package dev.flywheel.app.server;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.management.OperatingSystemMXBean;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.proxy.access.ChangingGate;
import dev.flywheel.proxy.access.OwnKey;
import dev.flywheel.proxy.http.Gate;
import dev.flywheel.proxy.http.HttpDoor;
import dev.flywheel.proxy.iam.enforce.Home;
import dev.flywheel.proxy.metrics.MetricSources;
import dev.flywheel.proxy.metrics.RequestMeters;
import dev.flywheel.proxy.socket.EventLoops;
import dev.flywheel.proxy.socket.Listener;
import dev.flywheel.proxy.socket.Ports;
import dev.flywheel.proxy.upstream.Credentials;
import dev.flywheel.proxy.upstream.RemoteBackend;
import dev.flywheel.proxy.upstream.Timeouts;
import dev.flywheel.proxy.upstream.Upstream;
import dev.flywheel.proxy.wiring.RemoteCache;
import dev.flywheel.proxy.wiring.Resources;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.MadeUpTables;
import dev.flywheel.tools.client.RawClient;
import dev.flywheel.tools.client.Requests;
import dev.flywheel.tools.client.Workers;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Has Java compile the code of hits, misses and writes before the first client needs it. A cache of
 * its own stands before {@link MadeUpTables}, on free loopback ports, so nothing of it reaches the
 * real cache, its metrics or its upstream.
 */
public final class JitWarmUp {
  private static final String LOOPBACK = "127.0.0.1";
  private static final long CACHE_BYTES = 4 << 20;
  private static final long SPARE_HEAP = 32 << 20;
  private static final int ITEM_BYTES = 600;

  private static final int CLIENTS = 4;

  /** They make enough misses and hits for the compilers to take both up. */
  private static final int ROUNDS = 12;

  private static final int KEYS_IN_A_ROUND = 12;
  private static final int HITS_OF_A_KEY = 50;

  private static final long GLANCE_NANOS = 40_000_000;

  private final Requests requests = new Requests("warm-up");
  private final URI proxy;

  private JitWarmUp(URI proxy) {
    this.proxy = proxy;
  }

  /** Returns when it is done, or soon after the time is up or the condition holds. */
  public static void run(Duration longest, BooleanSupplier isCutShort) throws IOException {
    long end = System.nanoTime() + longest.toNanos();
    BooleanSupplier mustEnd = () -> System.nanoTime() - end > 0 || isCutShort.getAsBoolean();
    try (Resources resources = new Resources()) {
      Vertx vertx = EventLoops.startInBackground();
      resources.onClose(() -> vertx.close().await());
      Listener listener = new Listener(LOOPBACK, 1, null, SPARE_HEAP);
      Ports ports = Ports.start(vertx, listener, new RequestMeters()).await();
      URI origin = serve(new MadeUpTables(ITEM_BYTES), ports);
      Upstream upstream = Upstream.parse(origin.toString(), null, null);
      Timeouts timeouts = Timeouts.of(CacheSettings.DEFAULTS.deadline());
      RemoteBackend remote =
          resources.add(
              new RemoteBackend(
                  vertx, upstream, resources.add(Credentials.placeholders()), timeouts, 16));
      MetricSources metrics = new MetricSources();
      CacheSettings settings = CacheSettings.DEFAULTS.withMaxBytes(CACHE_BYTES);
      Backend cache = RemoteCache.cacheOf(metrics.upstream(remote), settings, metrics, resources);
      new JitWarmUp(serve(cache, ports)).send(mustEnd);
    }
  }

  /**
   * Requests would only take the compilers' core. They are done once the process is mostly idle.
   */
  private static void awaitCompilers(BooleanSupplier mustEnd) {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long before;
    do {
      before = system.getProcessCpuTime();
      LockSupport.parkNanos(GLANCE_NANOS);
    } while (system.getProcessCpuTime() - before > GLANCE_NANOS / 2 && !mustEnd.getAsBoolean());
  }

  private static URI serve(Backend backend, Ports ports) {
    Gate gate = new ChangingGate(backend, Home.ofUpstream(null), null, OwnKey.SHARED, SPARE_HEAP);
    return ListenOptions.url("http", LOOPBACK, ports.open(0, new HttpDoor(gate, true)).await());
  }

  /** Each round has new connections, since compiled code that has never seen one is discarded. */
  private void send(BooleanSupplier mustEnd) throws IOException {
    List<RawClient> clients =
        Stream.generate(() -> new RawClient(Endpoint.of(proxy))).limit(CLIENTS).toList();
    for (int round = 0; round < ROUNDS && !mustEnd.getAsBoolean(); round++) {
      String prefix = "round#" + round + "#";
      Workers.run(
          CLIENTS,
          client -> {
            try (RawClient connection = clients.get(client)) {
              sendRound(connection, prefix + client + "#");
            }
          });
      awaitCompilers(mustEnd);
    }
  }

  private void sendRound(RawClient connection, String prefix) throws IOException {
    List<ObjectNode> keys =
        IntStream.range(0, KEYS_IN_A_ROUND).mapToObj(i -> Requests.key(prefix + i, 0)).toList();
    List<byte[]> gets =
        keys.stream()
            .map(key -> connection.encode(Operation.GET_ITEM, requests.onKey(key)))
            .toList();
    for (int i = 0; i <= HITS_OF_A_KEY; i++) {
      for (byte[] get : gets) {
        connection.send(get);
      }
    }
    connection.require(Operation.BATCH_GET_ITEM, requests.batchGet(keys.subList(0, 2)));
    connection.require(Operation.PUT_ITEM, requests.put(keys.get(0)));
    for (int i = 0; i < 3; i++) {
      connection.require(Operation.QUERY, requests.query(prefix));
    }
  }
}
