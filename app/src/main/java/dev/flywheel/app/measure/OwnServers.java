package dev.flywheel.app.measure;

import dev.flywheel.app.server.EmbeddedServer;
import dev.flywheel.tools.client.Cleanup;
import dev.flywheel.tools.client.Endpoint;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.Stream;

/** Throwaway stores and proxies in this JVM. They stop newest first, and on Ctrl-C too. */
final class OwnServers implements AutoCloseable {
  private final Deque<Cleanup> closings = new ArrayDeque<>();

  /** How to label figures that were taken with this latency. */
  static String describe(Duration latency) {
    return latency.isZero()
        ? "The bundled store on loopback, with nothing simulated"
        : "The bundled store at a simulated " + millis(latency) + " ms";
  }

  static Endpoint endpointOf(EmbeddedServer server) {
    return Endpoint.of(server.endpoint());
  }

  Endpoint startStore(Duration latency) {
    return endpointOf(start("store", "--latency=" + millis(latency) + "ms"));
  }

  EmbeddedServer startProxy(URI upstream, String... options) {
    Stream<String> serve = Stream.of("serve", "--upstream=" + upstream);
    return start(Stream.concat(serve, Stream.of(options)).toArray(String[]::new));
  }

  private EmbeddedServer start(String... arguments) {
    EmbeddedServer server = EmbeddedServer.start(arguments);
    closings.push(Cleanup.onExit(server::close));
    return server;
  }

  private static String millis(Duration time) {
    return BigDecimal.valueOf(time.toNanos(), 6).stripTrailingZeros().toPlainString();
  }

  @Override
  public void close() {
    closings.forEach(Cleanup::close);
  }
}
