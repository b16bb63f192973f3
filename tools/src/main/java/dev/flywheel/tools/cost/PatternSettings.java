package dev.flywheel.tools.cost;

import dev.flywheel.tools.pattern.AccessPattern;
import java.util.List;

/**
 * What a {@link PatternBench} sends.
 *
 * @param warmUp the requests of each pattern that go before the measured ones
 * @param requests the measured ones
 */
public record PatternSettings(List<AccessPattern> patterns, int warmUp, int requests, long seed) {
  private static final int MOST_REQUESTS = 100_000;

  public PatternSettings {
    if (requests < 1 || requests > MOST_REQUESTS || warmUp < 0 || warmUp > MOST_REQUESTS) {
      throw new IllegalArgumentException(
          "A pattern takes from 1 to "
              + MOST_REQUESTS
              + " requests, and at most as many to warm up");
    }
  }
}
