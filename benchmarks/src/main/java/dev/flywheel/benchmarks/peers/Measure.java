package dev.flywheel.benchmarks.peers;

import java.io.IOException;
import java.util.Locale;

/** What the comparison can measure. */
enum Measure {
  GET,
  LATENCY,
  QUERY,
  SIGNED,
  DISTANCE,
  MISS,
  WRITE,
  KEYS,
  HEAP,
  LRU,
  UNCACHED;

  Finding take(Settings settings) throws IOException {
    try (Rig rig = new Rig(settings)) {
      return switch (this) {
        case GET -> ThroughputMeasures.get(rig);
        case LATENCY -> LatencyMeasures.hits(rig);
        case QUERY -> ThroughputMeasures.query(rig);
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
    return name().toLowerCase(Locale.ROOT);
  }
}
