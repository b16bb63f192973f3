package dev.flywheel.app;

import dev.flywheel.app.server.EmbeddedServer;
import java.net.URI;

/**
 * Flywheel inside this JVM, for tests.
 *
 * <pre>{@code
 * try (Flywheel flywheel = Flywheel.start()) {
 *   DynamoDbClient client = DynamoDbClient.builder().endpointOverride(flywheel.endpoint()).build();
 * }
 * }</pre>
 */
public final class Flywheel implements AutoCloseable {
  private final EmbeddedServer server;

  private Flywheel(EmbeddedServer server) {
    this.server = server;
  }

  /**
   * Starts {@code serve} or {@code store}, given the arguments of the command line. Unless they say
   * otherwise it has free ports, one event loop, a 32 MB cache, and a temporary data folder that is
   * deleted on {@link #close}. It reads no {@code FLYWHEEL_} variables.
   *
   * @throws IllegalArgumentException if it cannot start as asked, with a message that says why
   */
  public static Flywheel start(String... arguments) {
    return new Flywheel(EmbeddedServer.start(Main::new, arguments));
  }

  /** The DynamoDB API. */
  public URI endpoint() {
    return server.endpoint();
  }

  /**
   * The URL for DAX clients.
   *
   * @throws IllegalStateException unless it was started with {@code --dax-port}, which may be 0
   */
  public URI daxEndpoint() {
    return server.daxEndpoint();
  }

  /** Metrics, health checks and the admin API. */
  public URI adminEndpoint() {
    return server.adminEndpoint();
  }

  /**
   * Empties the bundled store and the cache, and loads {@code --seed} again: for use between tests.
   * Tables, streams, backups and scaling policies all go. Buckets stay.
   *
   * @throws IllegalStateException if it has an upstream in place of the bundled store
   * @throws IllegalArgumentException if the seed has become faulty
   */
  public void reset() {
    server.reset();
  }

  /** Finishes the requests under way, and frees the ports, threads and data folder. */
  @Override
  public void close() {
    server.close();
  }
}
