package dev.flywheel.tools.load;

import dev.flywheel.tools.client.Endpoint;
import java.time.Duration;

/**
 * What a {@link Bench} sends, and for how long.
 *
 * @param rate requests a second while latency is measured, which lasts for the duration
 * @param warmUp the length of each of the two unpaced runs, before and after that
 */
public record BenchSettings(
    Workload workload,
    Client client,
    int items,
    int itemBytes,
    int connections,
    int rate,
    Duration duration,
    Duration warmUp,
    long seed) {

  /** The client whose time is included. */
  public enum Client {
    RAW,
    SDK;

    Driver connect(Endpoint endpoint) {
      return this == RAW ? new RawDriver(endpoint) : new SdkDriver(endpoint);
    }
  }

  public BenchSettings {
    requireWithin("The number of items", items, 10_000_000);
    requireWithin("The item size", itemBytes, 400_000);
    requireWithin("The number of connections", connections, 1024);
    requireWithin("The rate", rate, 1_000_000);
    requireWithin("The duration in seconds", duration.toSeconds(), 3600);
    requireWithin("The warm-up in milliseconds", warmUp.toMillis(), 3_600_000);
  }

  /** The same traffic, nearly all of it unpaced. */
  public BenchSettings forRehearsal() {
    return new BenchSettings(
        workload, client, items, itemBytes, connections, rate, Duration.ofSeconds(1), warmUp, seed);
  }

  private static void requireWithin(String name, long value, long most) {
    if (value < 1 || value > most) {
      throw new IllegalArgumentException(name + " must be from 1 to " + most + ", not " + value);
    }
  }
}
