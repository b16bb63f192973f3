package dev.flywheel.proxy.metrics;

import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;

/** The classes of request whose latencies are worth telling apart. */
public enum RequestKind {
  HIT,
  /** A read that waited for a fill, in whole or in part. */
  MISS,
  /** A read that went past the cache, or that the store answered alone. */
  UNCACHED_READ,
  WRITE,
  /** PartiQL, streams and table management. */
  OTHER;

  static RequestKind of(Operation operation, CacheOutcome outcome) {
    return switch (outcome) {
      case HIT -> HIT;
      case MISS, PARTIAL, STALE -> MISS;
      case BYPASS ->
          switch (operation.effect()) {
            case READS_ITEMS -> UNCACHED_READ;
            case WRITES_ITEMS -> WRITE;
            default -> OTHER;
          };
    };
  }
}
