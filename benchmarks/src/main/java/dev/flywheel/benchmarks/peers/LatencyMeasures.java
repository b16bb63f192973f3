package dev.flywheel.benchmarks.peers;

import static dev.flywheel.benchmarks.peers.Quantity.P50;
import static dev.flywheel.benchmarks.peers.Quantity.P99;
import static dev.flywheel.protocol.CacheOutcome.BYPASS;
import static dev.flywheel.protocol.CacheOutcome.HIT;
import static dev.flywheel.protocol.CacheOutcome.MISS;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * Latency on one connection. Origins share the server's core, so every path crosses cores alike.
 */
final class LatencyMeasures {
  private LatencyMeasures() {}

  static Finding hits(Rig rig) throws IOException {
    FlywheelProcess origin = rig.flywheel("store");
    Dataset dataset = Dataset.standard(origin.endpoint());
    SerialLoad nginx =
        SerialLoad.reading(Nginx.caching(rig, origin.server(), dataset.replyBytes()), dataset, HIT);
    FlywheelProcess proxy = rig.flywheel("serve");
    SerialLoad flywheel =
        SerialLoad.reading(proxy.server(), Dataset.standard(proxy.endpoint()), HIT);
    List<Row> rows =
        Contender.interleave(
            rig,
            List.of(
                new Contender("Flywheel", flywheel), new Contender("nginx proxy_cache", nginx)));
    return new Finding(
        "GetItem hit latency: 1 KB, one connection",
        P50,
        rows,
        List.of(
            Ratio.atMost("Flywheel / nginx, p50", rows.get(0).over(rows.get(1), P50), 1),
            Ratio.atMost("Flywheel / nginx, p99", rows.get(0).over(rows.get(1), P99), 2)));
  }

  /** wrk counts the requests that a pause has held back, as if they had been sent meanwhile. */
  static Finding tail(Rig rig) throws IOException {
    HttpLoad.Client wrk = HttpLoad.Client.WRK_ON_ONE_CONNECTION;
    List<Row> rows =
        Contender.interleave(
            rig,
            List.of(
                Target.flywheel(rig, 1).under(rig, PeerMeasures.FLYWHEEL, Reads::whole, wrk),
                Target.nginx(rig, 1, Dataset.ITEM_BYTES)
                    .under(rig, PeerMeasures.NGINX, Reads::whole, wrk)));
    return new Finding(
        "GetItem hit latency by wrk, with the requests that pauses hold back: 1 KB, one connection",
        P99,
        rows,
        List.of(Ratio.atMost("Flywheel / nginx, p99", rows.get(0).over(rows.get(1), P99), 1)));
  }

  static Finding distance(Rig rig) throws IOException {
    FlywheelProcess far = rig.flywheel("store", "--latency=3ms");
    FlywheelProcess near = rig.flywheel("store");
    Dataset farData = Dataset.standard(far.endpoint());
    Server proxy = rig.flywheel("serve", "--upstream=" + far.endpoint()).server();
    List<Row> rows =
        Contender.interleave(
            rig,
            List.of(
                new Contender("Flywheel hit", SerialLoad.reading(proxy, farData, HIT)),
                new Contender(
                    "direct, nothing simulated",
                    SerialLoad.reading(near.server(), Dataset.standard(near.endpoint()), BYPASS)),
                new Contender(
                    "direct, simulated 3 ms", SerialLoad.reading(far.server(), farData, BYPASS))));
    return new Finding(
        "A hit beside a direct read of flywheel store: 1 KB, one connection",
        P50,
        rows,
        List.of(
            Ratio.atLeast(
                "direct at a simulated 3 ms / hit, p50", rows.get(2).over(rows.get(0), P50), 100),
            Ratio.withoutTarget(
                "direct with nothing simulated / hit, p50", rows.get(1).over(rows.get(0), P50))));
  }

  static Finding miss(Rig rig) throws IOException {
    FlywheelProcess origin = rig.flywheel("store");
    Dataset dataset = Dataset.standard(origin.endpoint());
    // What is stored has expired by the time that its key comes round again.
    Server proxy =
        rig.flywheel("serve", "--upstream=" + origin.endpoint(), "--item-ttl=10ms").server();
    return overhead(
        rig,
        "a miss",
        SerialLoad.reading(origin.server(), dataset, BYPASS),
        SerialLoad.reading(Nginx.plain(rig, origin.server()), dataset, BYPASS),
        SerialLoad.reading(proxy, dataset, MISS));
  }

  static Finding write(Rig rig) throws IOException {
    FlywheelProcess origin = rig.flywheel("store");
    Dataset dataset = Dataset.standard(origin.endpoint());
    Server proxy = rig.flywheel("serve", "--upstream=" + origin.endpoint()).server();
    return overhead(
        rig,
        "a write",
        SerialLoad.writing(origin.server(), dataset),
        SerialLoad.writing(Nginx.plain(rig, origin.server()), dataset),
        SerialLoad.writing(proxy, dataset));
  }

  private static Finding overhead(
      Rig rig, String request, SerialLoad direct, SerialLoad nginx, SerialLoad flywheel)
      throws IOException {
    List<Contender> contenders =
        List.of(
            new Contender("direct", direct),
            new Contender("nginx, plain proxy", nginx),
            new Contender("Flywheel", flywheel));
    // One connection sends so few requests that the compilers can be quiet before they have begun.
    rig.widen();
    flywheel.run(Duration.ofSeconds(Math.min(12, rig.settings().warmUpSeconds)));
    List<Row> rows = Contender.interleave(rig, contenders);
    double base = rows.get(0).median(P50);
    double byNginx = rows.get(1).median(P50) - base;
    return new Finding(
        "Time that a proxy adds to " + request + ": 1 KB, one connection, nothing simulated",
        P50,
        rows,
        List.of(
            Ratio.atMost(
                "added by Flywheel / by nginx, p50",
                (rows.get(2).median(P50) - base) / byNginx,
                1.8)));
  }
}
