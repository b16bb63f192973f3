package dev.flywheel.app.server;

import dev.flywheel.app.config.UserError;
import dev.flywheel.proxy.wiring.FleetChoice;
import dev.flywheel.proxy.wiring.FleetServer;
import dev.flywheel.proxy.wiring.StateDir;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that join a proxy to others. */
final class FleetOptions {

  @Option(
      names = "--fleet",
      paramLabel = "URL",
      description =
          "Be one cache with other proxies, through this Valkey or Redis:"
              + " redis[s]://[[USER]:PASSWORD@]HOST[:PORT]. For a cluster or sentinels, list some nodes with commas.")
  @Nullable String url;

  @Option(
      names = "--fleet-name",
      paramLabel = "NAME",
      description = "Tells this fleet from others on the same server.")
  String name = "default";

  @Option(
      names = "--fleet-secret",
      paramLabel = "SECRET",
      description = "Share items with the members that have this secret, of 32 characters or more.")
  @Nullable String secret;

  @Option(
      names = "--fleet-optional",
      description =
          "Serve at once if the server cannot be reached at start. Safe where the tables' streams are followed.")
  boolean optional;

  @Option(
      names = "--fleet-password",
      paramLabel = "PASSWORD",
      description = "The server's password, in place of one in the URL.")
  @Nullable String password;

  @Option(
      names = "--fleet-iam",
      paramLabel = "USER@CACHE",
      description =
          "Log in to this ElastiCache or MemoryDB cache as this user, with the proxy's AWS credentials.")
  @Nullable String iam;

  @Option(
      names = "--fleet-primary",
      paramLabel = "NAME",
      description = "The name under which the sentinels in --fleet know the server.")
  String primary = "mymaster";

  @Option(
      names = "--fleet-ca",
      paramLabel = "FILE",
      description = "For rediss://, the PEM certificates to trust in place of the JVM's.")
  @Nullable Path authorities;

  @Option(
      names = "--fleet-forget",
      paramLabel = "TIME",
      defaultValue = "2m",
      description = "How long the tables that a silent member writes stay uncertain.")
  Duration forgetAfter = Duration.ZERO;

  @Option(
      names = "--fleet-writes",
      paramLabel = "all|none|TABLE",
      defaultValue = "all",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      description =
          "The tables that this proxy may write, which become uncertain if it falls silent. Others are added at their first write.")
  List<String> writes = List.of();

  /** Refuses a fleet in front of the bundled store. */
  void checkAbsent() {
    if (url != null) {
      throw new UserError(
          "--fleet needs --upstream: the bundled store is this proxy's alone."
              + " To share one, run 'flywheel store'");
    }
  }

  /** Null if there is to be no fleet. */
  @Nullable FleetChoice choice(StateDir state) {
    if (url == null) {
      FleetChoice.requireNotMeant(secret, optional, iam);
      return null;
    }
    return new FleetChoice(
        FleetServer.of(url, password, iam, primary, authorities),
        name,
        secret,
        optional,
        forgetAfter,
        writes,
        state);
  }
}
