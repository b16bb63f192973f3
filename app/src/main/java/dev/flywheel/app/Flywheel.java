package dev.flywheel.app;

import dev.flywheel.app.config.UserError;
import dev.flywheel.app.server.Server;
import dev.flywheel.app.server.ServerCommand;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;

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
  private final Server server;
  private final Path scratch;

  private Flywheel(Server server, Path scratch) {
    this.server = server;
    this.scratch = scratch;
  }

  /**
   * Starts {@code serve} or {@code store}, given the arguments of the command line. Unless they say
   * otherwise it has free ports, one event loop, a 32 MB cache, and a temporary data folder that is
   * deleted on {@link #close}. It reads no {@code FLYWHEEL_} variables.
   *
   * @throws IllegalArgumentException if it cannot start as asked, with a message that says why
   */
  public static Flywheel start(String... arguments) {
    Path scratch = createScratch();
    Map<String, String> fallbacks =
        Map.of(
            "port", "0",
            "admin-port", "0",
            "threads", "1",
            "cache-size", "32MB",
            "data-dir", scratch.resolve("data").toString());
    try {
      if (Main.commands(Map.of(), fallbacks).parse(arguments) instanceof ServerCommand command) {
        return new Flywheel(command.start(), scratch);
      }
      throw new UserError("Only serve and store run inside another program");
    } catch (RuntimeException failure) {
      delete(scratch);
      throw failure;
    }
  }

  /** The DynamoDB API. */
  public URI endpoint() {
    return server.endpoint();
  }

  /** Metrics, health checks and the admin API. */
  public URI adminEndpoint() {
    return server.adminEndpoint();
  }

  /** Finishes the requests under way, and frees the ports, threads and data folder. */
  @Override
  public void close() {
    server.close();
    if (Files.exists(scratch)) {
      delete(scratch);
    }
  }

  private static Path createScratch() {
    try {
      return Files.createTempDirectory("flywheel");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void delete(Path folder) {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
