package dev.flywheel.benchmarks.peers;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Metrics;
import java.io.IOException;

/** Counts the requests that a cache has failed to answer by itself. */
@FunctionalInterface
interface HitCheck {
  double misses() throws IOException;

  static HitCheck ofProxy(FlywheelProcess proxy) {
    return () -> {
      Metrics metrics = proxy.metrics();
      return metrics.requests() - metrics.hits();
    };
  }

  static HitCheck ofOrigin(FlywheelProcess origin) {
    return () -> origin.metrics().requests();
  }
}
