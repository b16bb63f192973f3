package dev.flywheel.app.measure;

import dev.flywheel.app.Flywheel;
import dev.flywheel.tools.client.Cleanup;
import dev.flywheel.tools.client.Endpoint;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Duration;
import java.util.stream.Stream;

/** A throwaway store and a proxy in front of it, in this JVM. They go on Ctrl-C too. */
final class OwnServers implements AutoCloseable {
  private final Flywheel store;
  private final Flywheel proxy;
  private final Cleanup storeClosing;
  private final Cleanup proxyClosing;

  OwnServers(Duration latency, String... proxyOptions) {
    store = Flywheel.start("store", "--latency=" + millis(latency) + "ms");
    storeClosing = Cleanup.onExit(store::close);
    Stream<String> serve = Stream.of("serve", "--upstream=" + store.endpoint());
    try {
      proxy = Flywheel.start(Stream.concat(serve, Stream.of(proxyOptions)).toArray(String[]::new));
    } catch (RuntimeException failure) {
      storeClosing.close();
      throw failure;
    }
    proxyClosing = Cleanup.onExit(proxy::close);
  }

  /** How to label figures that were taken with this latency. */
  static String describe(Duration latency) {
    return latency.isZero()
        ? "The bundled store on loopback, with nothing simulated"
        : "The bundled store at a simulated " + millis(latency) + " ms";
  }

  Endpoint store() {
    return Endpoint.of(store.endpoint());
  }

  Endpoint proxy() {
    return Endpoint.of(proxy.endpoint());
  }

  URI livePage() {
    return proxy.adminEndpoint();
  }

  private static String millis(Duration time) {
    return BigDecimal.valueOf(time.toNanos(), 6).stripTrailingZeros().toPlainString();
  }

  @Override
  public void close() {
    proxyClosing.close();
    storeClosing.close();
  }
}
