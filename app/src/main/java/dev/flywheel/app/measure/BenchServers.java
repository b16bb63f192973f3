package dev.flywheel.app.measure;

import dev.flywheel.app.config.Units;
import dev.flywheel.app.config.UserError;
import dev.flywheel.tools.client.Endpoint;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What a bench measures: servers of its own, or the user's. */
final class BenchServers {
  @Option(
      names = "--latency",
      paramLabel = "TIME",
      showDefaultValue = Visibility.NEVER,
      description = "The simulated distance of its own store. Default: 3ms, and 0 for patterns.")
  @Nullable Duration latency;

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
      description = "Measure this proxy, in place of one of its own. For patterns, repeatable.")
  List<URI> proxies = new ArrayList<>();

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

  /** The user's upstream, or null if the bench is to start its own servers. */
  @Nullable Endpoint givenUpstream() {
    if (proxies.isEmpty() != (direct == null)) {
      throw new UserError("give both --proxy and --direct, or neither");
    }
    return direct == null ? null : signing.endpoint(direct, directAccessKey);
  }

  List<Endpoint> givenProxies() {
    return proxies.stream().map(signing::endpoint).toList();
  }

  String givenTitle() {
    return String.join(", ", proxies.stream().map(URI::toString).toList())
        + " in front of "
        + direct;
  }

  String cacheSizeOption() {
    return "--cache-size=" + cacheSize + "B";
  }
}
