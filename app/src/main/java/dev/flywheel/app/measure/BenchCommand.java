package dev.flywheel.app.measure;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.app.config.Units;
import dev.flywheel.app.config.UserError;
import dev.flywheel.tools.load.Bench;
import dev.flywheel.tools.load.BenchJson;
import dev.flywheel.tools.load.BenchSettings;
import dev.flywheel.tools.load.BenchSettings.Client;
import dev.flywheel.tools.load.Workload;
import dev.flywheel.tools.report.BenchHtml;
import dev.flywheel.tools.report.BenchText;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** One workload through a proxy and directly. */
@Command(
    name = "bench",
    description = "Measures a workload through a proxy and directly against its upstream.")
public final class BenchCommand extends MeasuringCommand {
  @Option(
      names = "--workload",
      paramLabel = "NAME",
      description = "One of ${COMPLETION-CANDIDATES}.")
  Workload workload = Workload.B;

  @Option(
      names = "--client",
      paramLabel = "raw|sdk",
      description = "The Java SDK adds its own time.")
  Client client = Client.RAW;

  @Option(names = "--rate", paramLabel = "N", description = "Requests a second.")
  int rate = 1000;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      defaultValue = "10s",
      description = "How long each route is measured.")
  Duration duration = Duration.ZERO;

  @Option(
      names = "--warm-up",
      paramLabel = "TIME",
      defaultValue = "3s",
      description = "The length of the unpaced runs before and after.")
  Duration warmUp = Duration.ZERO;

  @Option(names = "--connections", paramLabel = "N", description = "Connections for each route.")
  int connections = 16;

  @Option(names = "--items", paramLabel = "N", description = "Items in the scratch table.")
  int items = 10_000;

  @Option(
      names = "--item-size",
      paramLabel = "SIZE",
      defaultValue = "1KB",
      converter = Units.Size.class,
      description = "The size of each, as JSON.")
  long itemSize;

  @Option(names = "--seed", paramLabel = "N", description = "Fixes the sequence of requests.")
  long seed = 1;

  @Option(names = "--json", paramLabel = "FILE", description = "Where to write the figures.")
  Path json = Path.of("flywheel-bench.json");

  @Option(names = "--html", paramLabel = "FILE", description = "Where to write the report.")
  Path html = Path.of("flywheel-bench.html");

  @Option(
      names = "--latency",
      paramLabel = "TIME",
      defaultValue = "3ms",
      description = "The simulated distance of its own store.")
  Duration latency = Duration.ZERO;

  @Option(
      names = "--cache-size",
      paramLabel = "SIZE",
      defaultValue = "64MB",
      converter = Units.Size.class,
      description = "The cache of its own proxy.")
  long cacheSize;

  @Option(
      names = "--proxy",
      paramLabel = "URL",
      showDefaultValue = Visibility.NEVER,
      description = "Measure this proxy, in place of one of its own.")
  @Nullable URI proxy;

  @Option(
      names = "--direct",
      paramLabel = "URL",
      showDefaultValue = Visibility.NEVER,
      description = "That proxy's upstream.")
  @Nullable URI direct;

  @Mixin final SigningOptions signing = new SigningOptions();

  @Option(
      names = "--direct-access-key",
      paramLabel = "ID:SECRET",
      showDefaultValue = Visibility.NEVER,
      description = "The same for the upstream, for which --access-key is not used.")
  @Nullable String directAccessKey;

  @Override
  boolean measure() throws IOException {
    BenchSettings settings =
        new BenchSettings(
            workload,
            client,
            items,
            (int) Math.min(itemSize, Integer.MAX_VALUE),
            connections,
            rate,
            duration,
            warmUp,
            seed);
    requireWritable(json);
    requireWritable(html);
    List<Bench.Result> results =
        proxy == null && direct == null
            ? onOwnServers(settings)
            : List.of(onGivenEndpoints(settings));
    ObjectNode report = BenchJson.of(settings, results);
    System.out.println("\n" + BenchText.of(report));
    Files.writeString(json, report.toPrettyString());
    Files.writeString(html, BenchHtml.of(report));
    System.out.println("Wrote " + json + " and " + html);
    return results.stream().noneMatch(Bench.Result::hadErrors);
  }

  /** A figure with simulated latency never stands without the one that has none. */
  private List<Bench.Result> onOwnServers(BenchSettings settings) throws IOException {
    // Discarded. At a distance, too few requests pass to get this JVM compiled in time.
    runOwn("Rehearsal", Duration.ZERO, settings.forRehearsal());
    List<Bench.Result> results = new ArrayList<>();
    for (Duration distance : Stream.of(latency, Duration.ZERO).distinct().toList()) {
      results.add(runOwn(OwnServers.describe(distance), distance, settings));
    }
    return results;
  }

  private Bench.Result runOwn(String title, Duration distance, BenchSettings settings)
      throws IOException {
    try (OwnServers servers = new OwnServers(distance, "--cache-size=" + cacheSize + "B")) {
      System.err.println(title);
      return Bench.run(title, servers.proxy(), servers.store(), settings);
    }
  }

  private Bench.Result onGivenEndpoints(BenchSettings settings) throws IOException {
    if (proxy == null || direct == null) {
      throw new UserError("give both --proxy and --direct, or neither");
    }
    return Bench.run(
        proxy + " in front of " + direct,
        signing.endpoint(proxy),
        signing.endpoint(direct, directAccessKey),
        settings);
  }

  /** Before the run, which may have cost money by the time that its report is written. */
  private static void requireWritable(Path file) {
    Path target = Files.exists(file) ? file : file.toAbsolutePath().resolveSibling(".");
    if (Files.isDirectory(file) || !Files.isWritable(target)) {
      throw new UserError("cannot write " + file);
    }
  }
}
