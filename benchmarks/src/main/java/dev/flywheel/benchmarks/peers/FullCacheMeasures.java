package dev.flywheel.benchmarks.peers;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Metrics;
import dev.flywheel.benchmarks.process.Server;
import dev.flywheel.protocol.Backend;
import dev.flywheel.proxy.http.HttpDoor;
import dev.flywheel.proxy.metrics.RequestMeters;
import dev.flywheel.proxy.socket.EventLoops;
import dev.flywheel.proxy.socket.Listener;
import dev.flywheel.proxy.socket.Ports;
import dev.flywheel.tools.client.MadeUpTables;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A full cache under reads and writes, beside Redis with the same items. Its upstream is {@link
 * MadeUpTables}, on the client's core, since a store of that size would need a machine of its own.
 */
final class FullCacheMeasures implements AutoCloseable {
  /** A cache of 8 GB for 5 million keys. */
  private static final long CACHE_BYTES_PER_KEY = (8L << 30) / 5_000_000 + 1;

  /** More than the default cache holds, so that it keeps evicting. */
  private static final int KEYS_PAST_DEFAULT_CACHE = 185_000;

  /** In rounds. The collector's cycle in a heap of gigabytes takes over a minute. */
  private static final int LONG_RUN = 50;

  private static final int SHORT_RUN = 5;

  private final Rig rig;
  private final Vertx vertx = EventLoops.startInBackground();
  private final String upstream;

  FullCacheMeasures(Rig rig) {
    this.rig = rig;
    Listener listener = new Listener("127.0.0.1", 1, null, 256 << 20);
    Backend tables = new MadeUpTables(Dataset.ITEM_BYTES);
    HttpDoor door = new HttpDoor(() -> (head, body) -> tables, false);
    int port = Ports.start(vertx, listener, new RequestMeters()).await().open(0, door).await();
    upstream = "--upstream=" + Server.loopback(port);
  }

  /** Each server runs alone, since a collector at work would slow the next one's turn. */
  Finding large() throws IOException {
    int keys = rig.settings().largeKeys;
    long megabytes = (keys * CACHE_BYTES_PER_KEY) >> 20;
    Row many;
    Dataset dataset;
    try (FlywheelProcess proxy = proxy("--cache-size=" + megabytes + "MB")) {
      dataset = loaded(proxy, keys);
      MixedLoad load = MixedLoad.onProxy(rig, proxy.server(), dataset, keys);
      // A full cache would evict items that have never been read in place of the filler.
      while (proxy.metrics().hits() < 3.0 * keys) {
        load.run(Duration.ofSeconds(2));
      }
      SelfMeasures.fillUp(proxy, megabytes);
      many = hits(String.format(Locale.ROOT, "Flywheel, %,d keys", keys), proxy, load, LONG_RUN);
    }
    Row few;
    try (FlywheelProcess proxy = proxy()) {
      MixedLoad load =
          MixedLoad.onProxy(rig, proxy.server(), loaded(proxy, Dataset.KEYS), Dataset.KEYS);
      new Contender("warm-up", load::run).warmUp(rig);
      few = hits("Flywheel, 1,000 keys", proxy, load, SHORT_RUN);
    }
    Row redis = redis(dataset, keys);
    return new Finding(
        "A full cache of %d MB with 5%% writes: 1 KB, 64 connections".formatted(megabytes),
        Quantity.RATE,
        List.of(many, few, redis),
        List.of(
            Ratio.atLeast("many keys / 1,000", many.over(few, Quantity.RATE), 0.75),
            Ratio.atMost("Flywheel / Redis, p99.9", many.over(redis, Quantity.P999), 2)));
  }

  Finding resident() throws IOException {
    Row flywheel;
    Dataset dataset;
    try (FlywheelProcess proxy = proxy()) {
      dataset = loaded(proxy, KEYS_PAST_DEFAULT_CACHE);
      rig.narrow();
      Map<Quantity, Double> figures =
          MixedLoad.onProxy(rig, proxy.server(), dataset, KEYS_PAST_DEFAULT_CACHE)
              .run(rig.settings().round().multipliedBy(LONG_RUN / 2));
      if (proxy.metrics().evictions() == 0) {
        throw new IOException("The cache was not full");
      }
      figures.put(Quantity.ENTRIES, proxy.metrics().cacheEntries());
      flywheel = withMemory("Flywheel", figures, proxy.server());
    }
    Row redis = redis(dataset, (int) flywheel.median(Quantity.ENTRIES));
    return new Finding(
        "Peak resident memory with a full 256 MB cache and 5% writes: 1 KB, 64 connections",
        Quantity.RESIDENT,
        List.of(flywheel, redis),
        List.of(Ratio.atMost("Flywheel / Redis", flywheel.over(redis, Quantity.RESIDENT), 2)));
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  private FlywheelProcess proxy(String... options) throws IOException {
    // Loading can take longer than the default lifetime of an entry.
    Stream<String> always = Stream.of(upstream, "--item-ttl=60m");
    return rig.flywheel("serve", Stream.concat(always, Stream.of(options)).toArray(String[]::new));
  }

  private Dataset loaded(FlywheelProcess proxy, int keys) throws IOException {
    rig.widen();
    return Dataset.create(proxy.endpoint(), Dataset.ITEM_BYTES, 1).load(0, keys);
  }

  private Row hits(String name, FlywheelProcess proxy, MixedLoad load, int rounds)
      throws IOException {
    rig.narrow();
    Metrics before = proxy.metrics();
    Map<Quantity, Double> figures = load.run(rig.settings().round().multipliedBy(rounds));
    Metrics after = proxy.metrics();
    HttpLoad.requireHits(
        after.misses() - before.misses(), (long) (after.requests() - before.requests()));
    return withMemory(name, figures, proxy.server());
  }

  private Row redis(Dataset dataset, int keys) throws IOException {
    MixedLoad load = MixedLoad.onRedis(rig, dataset, keys);
    Map<Quantity, Double> figures = load.run(rig.settings().round().multipliedBy(SHORT_RUN));
    return withMemory(String.format(Locale.ROOT, "Redis, %,d keys", keys), figures, load.server());
  }

  private static Row withMemory(String name, Map<Quantity, Double> figures, Server server)
      throws IOException {
    figures.put(Quantity.RESIDENT, server.peakResidentMegabytes());
    return new Row(name, List.of(figures));
  }
}
