package dev.flywheel.client;

import dev.flywheel.cache.settings.AuditSettings;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.proxy.wiring.Amounts;
import dev.flywheel.proxy.wiring.FleetChoice;
import dev.flywheel.proxy.wiring.FleetServer;
import dev.flywheel.proxy.wiring.OptionError;
import dev.flywheel.proxy.wiring.StateDir;
import dev.flywheel.proxy.wiring.UpstreamChoice;
import dev.flywheel.proxy.wiring.WarmChoice;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a client's options say, in the form that the server's take too. */
final class Choices {
  private static final long MEGABYTE = 1 << 20;

  /** The heap is the application's, so by default the cache takes at most this part of it. */
  private static final int HEAP_SHARE = 4;

  final UpstreamChoice remote;
  final CacheSettings cache;
  final @Nullable FleetChoice fleet;
  final @Nullable WarmChoice warm;
  final Duration slowLog;

  /** Whether the upstream is a URL, and not left to the SDK's rules for the region. */
  final boolean hasUrl;

  /** Throws {@link OptionError} if one is wrong. */
  Choices(List<String> words, Map<String, List<String>> tables) {
    Options options = Options.ofClient(words);
    String address = options.givenText("--upstream");
    if (address == null) {
      throw new OptionError("--upstream is needed, as the client has no store: give aws or a URL");
    }
    hasUrl = !address.equalsIgnoreCase("aws");
    remote = remote(address, options);
    cache = cache(options, tables);
    StateDir state = new StateDir(options.read("--state-dir", Path::of));
    fleet = fleet(options, state);
    int rate = options.number("--warm-start-rate");
    Duration timeout = options.duration("--warm-start-timeout");
    warm = options.flag("--warm-start") ? new WarmChoice(rate, timeout, state) : null;
    slowLog = options.duration("--slow-log");
  }

  private static UpstreamChoice remote(String address, Options options) {
    return UpstreamChoice.of(
        address,
        options.givenText("--region"),
        UpstreamChoice.timeouts(
            options.duration("--upstream-timeout"), options.isGiven("--upstream-timeout")),
        options.number("--upstream-max-waiting"),
        options.isGiven("--follow-streams") ? options.list("--follow-streams") : null);
  }

  private static CacheSettings cache(Options options, Map<String, List<String>> tables) {
    Map<String, TableSettings> own = new HashMap<>();
    tables.forEach(
        (name, words) -> {
          if (!name.matches("[\\w.-]+")) {
            throw new OptionError("'" + name + "' is not a table's name");
          }
          own.put(name, table(options.forTable(name, words)));
        });
    return new CacheSettings(
        size(options),
        table(options),
        Map.copyOf(own),
        options.duration("--unsettled-ttl"),
        options.duration("--upstream-timeout"),
        new AuditSettings(
            options.duration("--audit-interval"), options.read("--audit-budget", Amounts::share)),
        options.flag("--shadow"));
  }

  private static TableSettings table(Options options) {
    return new TableSettings(
        options.duration("--item-ttl"),
        options.duration("--query-ttl"),
        options.flag("--cache-scans"),
        options.duration("--stale-if-error"),
        Map.of());
  }

  private static long size(Options options) {
    long size = options.read("--cache-size", Amounts::size);
    long heap = Runtime.getRuntime().maxMemory();
    if (!options.isGiven("--cache-size")) {
      return Math.min(size, heap / HEAP_SHARE);
    }
    // The collector needs a quarter more than what is live.
    long most = heap / 5 * 4;
    if (size > most) {
      throw new OptionError(
          "--cache-size of %d MB does not fit a heap of %d MB: set well under %dMB, or raise -Xmx"
              .formatted(size / MEGABYTE, heap / MEGABYTE, most / MEGABYTE));
    }
    return size;
  }

  private static @Nullable FleetChoice fleet(Options options, StateDir state) {
    boolean optional = options.flag("--fleet-optional");
    Duration forgetAfter = options.duration("--fleet-forget");
    String url = options.givenText("--fleet");
    if (url == null) {
      FleetChoice.requireNotMeant(
          options.givenText("--fleet-secret"), optional, options.givenText("--fleet-iam"));
      return null;
    }
    FleetServer server =
        FleetServer.of(
            url,
            options.givenText("--fleet-password"),
            options.givenText("--fleet-iam"),
            options.text("--fleet-primary"),
            options.isGiven("--fleet-ca") ? options.read("--fleet-ca", Path::of) : null);
    return new FleetChoice(
        server,
        options.text("--fleet-name"),
        options.givenText("--fleet-secret"),
        optional,
        forgetAfter,
        options.list("--fleet-writes"),
        // A member can do without the folder, so none is made in the application's unasked.
        options.isGiven("--state-dir") ? state : null);
  }
}
