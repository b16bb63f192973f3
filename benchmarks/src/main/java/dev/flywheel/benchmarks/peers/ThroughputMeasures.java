package dev.flywheel.benchmarks.peers;

import static dev.flywheel.benchmarks.peers.Dataset.ITEMS_PER_QUERY;
import static dev.flywheel.benchmarks.peers.Quantity.RATE;
import static dev.flywheel.benchmarks.peers.Quantity.SERVER_CPU;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Server;
import dev.flywheel.tools.client.Endpoint;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** Requests a second, at 64 connections. */
final class ThroughputMeasures {
  /** Room for a 1 KB item and its bookkeeping. */
  private static final long CACHE_BYTES_PER_KEY = 2000;

  private ThroughputMeasures() {}

  static Finding get(Rig rig) throws IOException {
    Contender redis = new Contender("Redis GET", new RedisLoad(rig));
    List<Row> rows =
        Contender.interleave(rig, List.of(flywheel(rig, "Flywheel", 1), nginx(rig, 1), redis));
    return new Finding(
        "GetItem hits a second: 1 KB, 64 connections",
        RATE,
        rows,
        List.of(
            Ratio.atLeast("Flywheel / nginx", rows.get(0).over(rows.get(1), RATE), 1.5),
            Ratio.atLeast("Flywheel / Redis", rows.get(0).over(rows.get(2), RATE), 1.0),
            perCpuSecond("Flywheel / nginx", rows.get(0), rows.get(1)),
            perCpuSecond("Flywheel / Redis", rows.get(0), rows.get(2))));
  }

  static Finding query(Rig rig) throws IOException {
    return duel(
        rig,
        "Query hits a second: 10 KB, 64 connections",
        List.of(flywheel(rig, "Flywheel", ITEMS_PER_QUERY), nginx(rig, ITEMS_PER_QUERY)),
        "Flywheel / nginx",
        1.5);
  }

  static Finding newQuery(Rig rig) throws IOException {
    FlywheelProcess proxy = rig.flywheel("serve");
    HttpLoad neverSeen = HttpLoad.newQueries(rig, proxy, loaded(proxy, ITEMS_PER_QUERY));
    return duel(
        rig,
        "Query hits a second when no request is repeated: 10 KB, 64 connections",
        List.of(
            new Contender("Flywheel, never seen", neverSeen),
            flywheel(rig, "Flywheel, repeated", ITEMS_PER_QUERY)),
        "never seen / repeated",
        0.334);
  }

  static Finding getBesideBaseline(Rig rig) throws IOException {
    return besideBaseline(rig, "GetItem hits a second beside the baseline: 1 KB", 1, 0.97);
  }

  static Finding queryBesideBaseline(Rig rig) throws IOException {
    return besideBaseline(
        rig, "Query hits a second beside the baseline: 10 KB", ITEMS_PER_QUERY, 0.95);
  }

  private static Finding besideBaseline(Rig rig, String title, int itemsPerKey, double target)
      throws IOException {
    FlywheelProcess baseline = rig.baseline();
    return duel(
        rig,
        title + ", 64 connections",
        List.of(
            flywheel(rig, "this build", itemsPerKey),
            hits(rig, "baseline", baseline, loaded(baseline, itemsPerKey), Dataset.KEYS)),
        "this build / baseline",
        target);
  }

  static Finding signed(Rig rig) throws IOException {
    String accessKey = "benchmark:" + UUID.randomUUID();
    FlywheelProcess proxy = rig.flywheel("serve", "--access-key=" + accessKey);
    Endpoint signing = Endpoint.of(proxy.server().uri(), Endpoint.DEFAULT_REGION, accessKey);
    Dataset dataset = Dataset.standard(signing);
    // Built afresh for each round, since signatures expire.
    Contender.Load load =
        length ->
            new HttpLoad(
                    rig, proxy.server(), signing, dataset, Dataset.KEYS, HitCheck.ofProxy(proxy))
                .run(length);
    return duel(
        rig,
        "GetItem hits a second with signatures verified: 1 KB, 64 connections",
        List.of(new Contender("Flywheel, verifying", load), flywheel(rig, "Flywheel", 1)),
        "verifying / not",
        0.85);
  }

  static Finding manyKeys(Rig rig) throws IOException {
    int keys = rig.settings().manyKeys;
    long megabytes = 16 + keys * CACHE_BYTES_PER_KEY / (1 << 20);
    // Loading can take longer than the default lifetime of an entry.
    FlywheelProcess proxy =
        rig.flywheel("serve", "--cache-size=" + megabytes + "MB", "--item-ttl=60m");
    rig.widen();
    Dataset dataset = Dataset.create(proxy.endpoint(), Dataset.ITEM_BYTES, 1).load(0, keys);
    dataset.fill(proxy.endpoint(), 0, keys);
    Contender many =
        hits(rig, String.format(Locale.ROOT, "Flywheel, %,d keys", keys), proxy, dataset, keys);
    rig.narrow();
    return duel(
        rig,
        "GetItem hits a second with many keys cached: 1 KB, 64 connections",
        List.of(many, flywheel(rig, "Flywheel, 1,000 keys", 1)),
        "many keys / 1,000",
        0.8);
  }

  static Finding uncached(Rig rig) throws IOException {
    int port = Server.freePort();
    Server dynalite =
        rig.start(
            port,
            rig.settings().dynalite,
            "--host",
            "127.0.0.1",
            "--port",
            port,
            "--createTableMs",
            0);
    List<Row> rows =
        Contender.interleave(
            rig,
            List.of(
                flywheel(rig, "Flywheel", 1),
                reads(rig, "flywheel store", rig.flywheel("store").server()),
                reads(rig, "dynalite, in memory", dynalite)));
    List<Ratio> ratios = new ArrayList<>();
    for (Row peer : rows.subList(1, rows.size())) {
      ratios.add(Ratio.withoutTarget("Flywheel / " + peer.name(), rows.get(0).over(peer, RATE)));
    }
    return new Finding(
        "GetItem a second, hits beside uncached servers: 1 KB, 64 connections", RATE, rows, ratios);
  }

  private static Finding duel(
      Rig rig, String title, List<Contender> pair, String ratio, double target) throws IOException {
    List<Row> rows = Contender.interleave(rig, pair);
    return new Finding(
        title,
        RATE,
        rows,
        List.of(
            Ratio.atLeast(ratio, rows.get(0).over(rows.get(1), RATE), target),
            perCpuSecond(ratio, rows.get(0), rows.get(1))));
  }

  private static Ratio perCpuSecond(String name, Row first, Row second) {
    return Ratio.withoutTarget(name + ", per second of server CPU", second.over(first, SERVER_CPU));
  }

  private static Contender flywheel(Rig rig, String name, int itemsPerKey) throws IOException {
    FlywheelProcess proxy = rig.flywheel("serve");
    return hits(rig, name, proxy, loaded(proxy, itemsPerKey), Dataset.KEYS);
  }

  private static Contender hits(
      Rig rig, String name, FlywheelProcess proxy, Dataset dataset, int keys) throws IOException {
    return new Contender(name, HttpLoad.hits(rig, proxy, dataset, keys));
  }

  private static Contender nginx(Rig rig, int itemsPerKey) throws IOException {
    FlywheelProcess origin = rig.flywheel("store");
    Dataset dataset = loaded(origin, itemsPerKey);
    Server nginx = Nginx.caching(rig, origin.server(), dataset);
    HttpLoad load =
        new HttpLoad(
            rig, nginx, Endpoint.of(nginx.uri()), dataset, Dataset.KEYS, HitCheck.ofOrigin(origin));
    return new Contender("nginx proxy_cache", load);
  }

  private static Contender reads(Rig rig, String name, Server server) throws IOException {
    Endpoint endpoint = Endpoint.of(server.uri());
    HttpLoad load =
        new HttpLoad(rig, server, endpoint, Dataset.standard(endpoint), Dataset.KEYS, null);
    return new Contender(name, load);
  }

  private static Dataset loaded(FlywheelProcess server, int itemsPerKey) throws IOException {
    return Dataset.create(server.endpoint(), Dataset.ITEM_BYTES, itemsPerKey).load(0, Dataset.KEYS);
  }
}
