package dev.flywheel.benchmarks.peers;

import dev.flywheel.benchmarks.process.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/** A client at full speed: one thread, and one request at a time on each connection. */
@FunctionalInterface
interface Generator {
  int CONNECTIONS = 64;

  /** The replies of a round, with their latencies if it had one connection. */
  record Totals(long requests, double seconds, Map<Quantity, Double> latencies) {
    Totals(long requests, double seconds) {
      this(requests, seconds, Map.of());
    }

    Map<Quantity, Double> figures(Server server, Duration cpuBefore) {
      if (!latencies.isEmpty()) {
        return latencies;
      }
      double cpuSeconds = server.cpuTime().minus(cpuBefore).toNanos() / 1e9;
      return Map.of(
          Quantity.RATE, (double) requests / seconds,
          Quantity.SERVER_CPU, cpuSeconds * 1e6 / (double) requests,
          Quantity.SERVER_BUSY, 100 * cpuSeconds / seconds);
    }
  }

  /** Goes on from the request at which the last round stopped. Fails on an error or short reply. */
  Totals run(Duration length) throws IOException;
}
