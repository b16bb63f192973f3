package dev.flywheel.benchmarks.peers;

import java.io.IOException;
import java.util.Locale;

/** What the comparison can measure. */
enum Measure {
  GET,
  LATENCY,
  QUERY,
  NEW_QUERY,
  BASELINE_GET,
  BASELINE_QUERY,
  SIGNED,
  DISTANCE,
  MISS,
  WRITE,
  KEYS,
  HEAP,
  LRU,
  UNCACHED;

  /** Whether the settings give it what it needs, so that it is taken when no measure is named. */
  boolean suits(Settings settings) {
    return switch (this) {
      case BASELINE_GET, BASELINE_QUERY -> settings.baseline != null;
      case NEW_QUERY -> !settings.stockClients;
      default -> true;
    };
  }

  Finding take(Settings settings) throws IOException {
    try (Rig rig = new Rig(settings)) {
      return switch (this) {
        case GET -> ThroughputMeasures.get(rig);
        case LATENCY -> LatencyMeasures.hits(rig);
        case QUERY -> ThroughputMeasures.query(rig);
        case NEW_QUERY -> ThroughputMeasures.newQuery(rig);
        case BASELINE_GET -> ThroughputMeasures.getBesideBaseline(rig);
        case BASELINE_QUERY -> ThroughputMeasures.queryBesideBaseline(rig);
        case SIGNED -> ThroughputMeasures.signed(rig);
        case DISTANCE -> LatencyMeasures.distance(rig);
        case MISS -> LatencyMeasures.miss(rig);
        case WRITE -> LatencyMeasures.write(rig);
        case KEYS -> ThroughputMeasures.manyKeys(rig);
        case HEAP -> MemoryMeasures.heap(rig);
        case LRU -> MemoryMeasures.hitRate(rig);
        case UNCACHED -> ThroughputMeasures.uncached(rig);
      };
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
