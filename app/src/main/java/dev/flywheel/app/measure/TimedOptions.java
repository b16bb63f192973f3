package dev.flywheel.app.measure;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.app.config.Units;
import dev.flywheel.app.config.UserError;
import dev.flywheel.app.server.EmbeddedServer;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.load.Bench;
import dev.flywheel.tools.load.BenchJson;
import dev.flywheel.tools.load.BenchSettings;
import dev.flywheel.tools.load.BenchSettings.Client;
import dev.flywheel.tools.load.Workload;
import dev.flywheel.tools.report.BenchHtml;
import dev.flywheel.tools.report.BenchText;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** The options of a timed workload, which measures latency, and the run that they describe. */
final class TimedOptions {
  private static final Duration DEFAULT_LATENCY = Duration.ofMillis(3);

  @Option(
      names = "--client",
      paramLabel = "raw|sdk",
      description = "Timed: the Java SDK adds its own time.")
  Client client = Client.RAW;

  @Option(names = "--rate", paramLabel = "N", description = "Timed: requests a second.")
  int rate = 1000;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      defaultValue = "10s",
      description = "Timed: how long each route is measured.")
  Duration duration = Duration.ZERO;

  @Option(
      names = "--warm-up",
      paramLabel = "TIME",
      defaultValue = "3s",
      description = "Timed: the length of the unpaced runs before and after.")
  Duration warmUp = Duration.ZERO;

  @Option(
      names = "--connections",
      paramLabel = "N",
      description = "Timed: connections for each route.")
  int connections = 16;

  @Option(names = "--items", paramLabel = "N", description = "Timed: items in the scratch table.")
  int items = 10_000;

  @Option(
      names = "--item-size",
      paramLabel = "SIZE",
      showDefaultValue = Visibility.NEVER,
      converter = Units.Size.class,
      description = "Timed: the size of each item, as JSON. Default: 1KB, and 273B for twitter-52.")
  @Nullable Long itemSize;

  BenchReport run(Workload workload, long seed, BenchServers servers) throws IOException {
    int itemBytes =
        itemSize == null ? workload.itemBytes() : (int) Math.min(itemSize, Integer.MAX_VALUE);
    BenchSettings settings =
        new BenchSettings(
            workload, client, items, itemBytes, connections, rate, duration, warmUp, seed);
    if (servers.proxies.size() > 1) {
      throw new UserError("the workload " + workload + " takes one --proxy");
    }
    Endpoint upstream = servers.givenUpstream();
    List<Bench.Result> results =
        upstream == null
            ? onOwnServers(settings, servers)
            : List.of(
                Bench.run(servers.givenTitle(), servers.givenProxies().get(0), upstream, settings));
    ObjectNode json = BenchJson.of(settings, results);
    boolean succeeded = results.stream().noneMatch(Bench.Result::hadErrors);
    return new BenchReport(json, BenchText.of(json), BenchHtml.of(json), succeeded);
  }

  /** A figure with simulated latency never stands without the one that has none. */
  private static List<Bench.Result> onOwnServers(BenchSettings settings, BenchServers servers)
      throws IOException {
    // Discarded. At a distance, too few requests pass to get this JVM compiled in time.
    runOwn("Rehearsal", Duration.ZERO, settings.forRehearsal(), servers);
    Duration latency = Objects.requireNonNullElse(servers.latency, DEFAULT_LATENCY);
    List<Bench.Result> results = new ArrayList<>();
    for (Duration distance : Stream.of(latency, Duration.ZERO).distinct().toList()) {
      results.add(runOwn(OwnServers.describe(distance), distance, settings, servers));
    }
    return results;
  }

  private static Bench.Result runOwn(
      String title, Duration distance, BenchSettings settings, BenchServers servers)
      throws IOException {
    try (OwnServers own = new OwnServers()) {
      Endpoint store = own.startStore(distance);
      EmbeddedServer proxy = own.startProxy(store.uri(), servers.cacheSizeOption());
      System.err.println(title);
      return Bench.run(title, OwnServers.endpointOf(proxy), store, settings);
    }
  }
}
