package dev.flywheel.app.server;

import dev.flywheel.app.config.Units;
import dev.flywheel.app.config.UserError;
import dev.flywheel.store.Store;
import dev.flywheel.store.StoreSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The bundled store's options. */
final class StoreOptions {
  @Option(names = "--data-dir", paramLabel = "DIR", description = "The bundled store's folder.")
  Path dataDir = Path.of("flywheel-data");

  @Option(names = "--enforce-capacity", description = "Throttle as DynamoDB does.")
  boolean enforceCapacity;

  @Option(
      names = "--split-size",
      paramLabel = "SIZE",
      converter = Units.Size.class,
      defaultValue = "10GB",
      description = "The size at which a partition splits.")
  long splitSize;

  @Option(
      names = "--split-heat",
      paramLabel = "SHARE",
      converter = Units.Fraction.class,
      defaultValue = "80%",
      description = "The share of its throughput limit above which a partition is hot.")
  double splitHeat;

  @Option(
      names = "--split-after",
      paramLabel = "TIME",
      defaultValue = "1m",
      description = "How long a partition stays hot before it splits.")
  Duration splitAfter = Duration.ZERO;

  Store open(Parts parts, long memory) {
    if (splitSize == 0 || splitHeat == 0) {
      throw new UserError("--split-size and --split-heat must be above zero");
    }
    try {
      return parts.add(
          Store.open(
              StoreSettings.in(dataDir)
                  .withEnforceCapacity(enforceCapacity)
                  .withSplitSize(splitSize)
                  .withSplitHeat(splitHeat)
                  .withSplitAfter(splitAfter)
                  .withMemory(memory)));
    } catch (IOException e) {
      throw new UserError(String.valueOf(e.getMessage()));
    }
  }

  String description() {
    return "the bundled store in " + dataDir.toAbsolutePath().normalize();
  }
}
