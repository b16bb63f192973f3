package dev.flywheel.app.measure;

import dev.flywheel.app.config.UserError;
import dev.flywheel.app.server.EmbeddedServer;
import dev.flywheel.app.server.Signals;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.load.Demo;
import java.io.IOException;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** A store, a proxy and traffic, to watch on the live page. */
@Command(
    name = "demo",
    description = "Runs a store at a simulated distance, a proxy and a read-heavy workload.")
public final class DemoCommand extends MeasuringCommand {
  private static final int MAX_RATE = 100_000;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The proxy's port; 0 picks a free one.")
  int port = 8000;

  @Option(names = "--admin-port", paramLabel = "PORT", description = "The live page's port.")
  int adminPort = 8090;

  @Option(
      names = "--latency",
      paramLabel = "TIME",
      defaultValue = "3ms",
      description = "The store's simulated distance.")
  Duration latency = Duration.ZERO;

  @Option(names = "--rate", paramLabel = "N", description = "Requests a second.")
  int rate = 2000;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      defaultValue = "1h",
      description = "When to stop.")
  Duration duration = Duration.ZERO;

  @Override
  boolean measure() throws IOException {
    if (rate < 1 || rate > MAX_RATE) {
      throw new UserError("--rate must be from 1 to " + MAX_RATE);
    }
    try (OwnServers servers = new OwnServers()) {
      Endpoint store = servers.startStore(latency);
      EmbeddedServer proxy =
          servers.startProxy(store.uri(), "--port=" + port, "--admin-port=" + adminPort);
      proxy.labelAsSimulated(latency);
      Signals.onStop(Thread.currentThread()::interrupt);
      System.out.println(OwnServers.describe(latency) + ", behind a proxy at " + proxy.endpoint());
      System.out.println(
          "Watch it at " + proxy.adminEndpoint() + " (Ctrl-C stops, and drops the data)");
      try {
        Demo.run(store, OwnServers.endpointOf(proxy), rate, duration, System.out::println);
      } catch (IOException e) {
        // Ctrl-C is how a demo ends. Clearing the flag lets the servers close in order.
        if (!Thread.interrupted()) {
          throw e;
        }
      }
    }
    return true;
  }
}
