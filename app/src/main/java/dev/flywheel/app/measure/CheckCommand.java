package dev.flywheel.app.measure;

import dev.flywheel.app.server.EmbeddedServer;
import dev.flywheel.tools.check.CheckResult;
import dev.flywheel.tools.check.CheckSettings;
import dev.flywheel.tools.check.Checker;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.report.Progress;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The consistency checker. */
@Command(name = "check", description = "Looks for stale and wrong reads under concurrent writes.")
public final class CheckCommand extends MeasuringCommand {
  @Parameters(
      paramLabel = "URL",
      showDefaultValue = Visibility.NEVER,
      description = "Endpoints that share their tables. Default: a proxy of its own.")
  List<URI> endpoints = new ArrayList<>();

  @Option(names = "--operations", paramLabel = "N", description = "Stop after this many requests.")
  long operations = 100_000;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      defaultValue = "5m",
      description = "Or after this long.")
  Duration duration = Duration.ZERO;

  @Option(names = "--clients", paramLabel = "N", description = "Concurrent clients.")
  int clients = 8;

  @Option(names = "--seed", paramLabel = "N", description = "Fixes each client's choices.")
  long seed = 1;

  @Option(
      names = "--staleness",
      paramLabel = "TIME",
      defaultValue = "0",
      description = "How stale any read may be.")
  Duration staleness = Duration.ZERO;

  @Option(
      names = "--index-staleness",
      paramLabel = "TIME",
      defaultValue = "0",
      description = "How much staler a read of a global index may be, as on DynamoDB itself.")
  Duration indexStaleness = Duration.ZERO;

  @Option(
      names = "--new-row-delay",
      paramLabel = "TIME",
      defaultValue = "11s",
      description =
          "How long a global index's new row may be missing among equal keys at a page's edge.")
  Duration newRowDelay = Duration.ZERO;

  @Option(
      names = "--cross-staleness",
      paramLabel = "TIME",
      defaultValue = "0",
      description = "How much staler a read through another endpoint than the write's may be.")
  Duration crossStaleness = Duration.ZERO;

  @Option(
      names = "--late-writes",
      paramLabel = "TIME",
      defaultValue = "1m",
      description = "How long after it failed a write of unknown outcome may land.")
  Duration lateWrites = Duration.ZERO;

  @Option(
      names = "--stream",
      description = "Give the scratch table a stream, for proxies to follow.")
  boolean stream;

  @Mixin final SigningOptions signing = new SigningOptions();

  @Override
  boolean measure() throws IOException {
    CheckSettings settings =
        new CheckSettings()
                .operations(operations)
                .timeLimit(duration)
                .clients(clients)
                .seed(seed)
                .staleness(staleness)
                .indexStaleness(indexStaleness)
                .newRowDelay(newRowDelay)
                .crossStaleness(crossStaleness)
                .lateWrites(lateWrites)
                .stream(stream);
    if (!endpoints.isEmpty()) {
      return check(endpoints.stream().map(signing::endpoint).toList(), settings);
    }
    try (OwnServers servers = new OwnServers()) {
      // Short lifetimes, so that expiry and fills keep meeting writes in a table this small.
      String[] options = {"--cache-scans", "--item-ttl=2s", "--query-ttl=2s"};
      EmbeddedServer proxy = servers.startProxy(servers.startStore(Duration.ZERO).uri(), options);
      System.out.println("Checking a proxy of its own, in front of the bundled store");
      return check(List.of(OwnServers.endpointOf(proxy)), settings);
    }
  }

  private static boolean check(List<Endpoint> endpoints, CheckSettings settings)
      throws IOException {
    CheckResult result;
    try (Progress progress = new Progress("check")) {
      result = Checker.check(endpoints, settings, progress::reach);
    }
    System.out.print(result);
    return result.passed();
  }
}
