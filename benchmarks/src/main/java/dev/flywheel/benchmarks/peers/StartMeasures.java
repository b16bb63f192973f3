package dev.flywheel.benchmarks.peers;

import static dev.flywheel.benchmarks.peers.Quantity.MILLISECONDS;
import static dev.flywheel.benchmarks.peers.Quantity.RATE;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Programs;
import dev.flywheel.benchmarks.process.Server;
import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.RawClient;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How soon a new proxy is ready, and how soon it is fast. Its upstream is on the client's core. */
final class StartMeasures {

  private static final int LATE_SECOND = 60;
  private static final int WARMING_ATTEMPTS = 10;

  /** The least that a Java program can do. */
  public static final class Hello {
    private Hello() {}

    public static void main(String[] arguments) {
      System.out.println("hello");
    }
  }

  private StartMeasures() {}

  static Finding start(Rig rig) throws IOException {
    String upstream = "--upstream=" + upstream(rig).endpoint();
    List<Contender> contenders = new ArrayList<>();
    contenders.add(
        new Contender("Flywheel", length -> timed(() -> rig.flywheel("serve", upstream))));
    contenders.add(
        new Contender(
            "Flywheel, no warm-up",
            length -> timed(() -> rig.flywheel("serve", upstream, "--jit-warm-up=0"))));
    contenders.add(new Contender("java, hello", length -> timed(() -> hello(rig))));
    if (rig.settings().baseline != null) {
      rig.baseline(upstream).close(); // It may have to build first.
      contenders.add(new Contender("baseline", length -> timed(() -> rig.baseline(upstream))));
    }
    List<Row> rows = Contender.interleave(rig, contenders);
    List<Ratio> ratios = new ArrayList<>();
    for (Row own : rows.subList(0, 2)) {
      ratios.add(Ratio.withoutTarget(own.name() + " / hello", own.over(rows.get(2), MILLISECONDS)));
    }
    if (rig.settings().baseline != null) {
      ratios.add(
          Ratio.atMost("no warm-up / baseline", rows.get(1).over(rows.get(3), MILLISECONDS), 0.5));
    }
    return new Finding(
        "From the launcher's start until /readyz is 200, with an upstream",
        MILLISECONDS,
        rows,
        ratios);
  }

  /**
   * One run, unless the machine's host disturbs its first or its last second. The load starts as
   * soon as the proxy is ready, on an empty cache, and never pauses.
   */
  static Finding warming(Rig rig) throws IOException {
    FlywheelProcess origin = upstream(rig);
    Dataset dataset = Dataset.standard(origin.endpoint());
    // The requests are built beforehand, so the proxy's port must be known beforehand too.
    int port = Server.freePort();
    Generator generator;
    try (RawClient client = new RawClient(Endpoint.of(Server.loopback(port)))) {
      Prebuilt requests =
          Prebuilt.write(
              rig.folder(),
              Dataset.KEYS,
              key -> client.encode(Operation.GET_ITEM, dataset.read(key)));
      // This warms the client and the upstream.
      new LeanClient(origin.server().uri(), requests, Framing.HTTP, dataset.replyBytes())
          .run(Duration.ofSeconds(10));
      generator =
          new LeanClient(Server.loopback(port), requests, Framing.HTTP, dataset.replyBytes());
    }
    for (int attempt = 0; attempt < WARMING_ATTEMPTS; attempt++) {
      try (FlywheelProcess proxy = rig.flywheel(port, "serve", "--upstream=" + origin.endpoint())) {
        List<Row> rows = firstMinute(proxy, generator);
        if (!rows.isEmpty()) {
          double ratio = rows.get(0).over(rows.get(rows.size() - 1), RATE);
          return new Finding(
              "GetItem hits a second after a start: 1 KB, 64 connections",
              RATE,
              rows,
              List.of(Ratio.atLeast("first second / sixtieth", ratio, 0.3)));
        }
      }
    }
    throw new IOException("the machine's host kept taking its cores for others");
  }

  /** Empty if it was disturbed. */
  private static List<Row> firstMinute(FlywheelProcess proxy, Generator generator)
      throws IOException {
    List<Row> rows = new ArrayList<>();
    long requests = 0;
    for (int second = 1; second <= LATE_SECOND; second++) {
      StolenTime before = StolenTime.now();
      Generator.Totals totals = generator.run(Duration.ofSeconds(1));
      if ((second == 1 || second == LATE_SECOND)
          && StolenTime.now().shareSince(before) > StolenTime.TOLERATED) {
        return List.of();
      }
      requests += totals.requests();
      if (Set.of(1, 2, 5, 10, LATE_SECOND).contains(second)) {
        // The first read of each key is a miss.
        long hits = Math.min(totals.requests(), Math.max(0, requests - Dataset.KEYS));
        rows.add(
            new Row("second " + second, List.of(Map.of(RATE, (double) hits / totals.seconds()))));
      }
    }
    HttpLoad.requireHits(HitCheck.ofProxy(proxy).misses(), requests);
    return rows;
  }

  private static FlywheelProcess upstream(Rig rig) throws IOException {
    FlywheelProcess origin = rig.flywheel("store");
    rig.moveToClientCore(origin.server());
    return origin;
  }

  private static Closeable hello(Rig rig) throws IOException {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    String classes = Hello.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    Programs.output(rig.pinned(Programs.command(java, "-cp", classes, Hello.class.getName())));
    return () -> {};
  }

  @FunctionalInterface
  private interface Start {
    Closeable run() throws IOException;
  }

  private static Map<Quantity, Double> timed(Start start) throws IOException {
    long began = System.nanoTime();
    try (Closeable unused = start.run()) {
      return Map.of(MILLISECONDS, (System.nanoTime() - began) / 1e6);
    }
  }
}
