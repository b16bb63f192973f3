package dev.flywheel.app.server;

import dev.flywheel.app.config.Commands;
import dev.flywheel.app.config.UserError;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import picocli.CommandLine.Command;

/**
 * A {@code serve} or a {@code store} inside this JVM, with a temporary folder that goes with it.
 */
public final class EmbeddedServer implements AutoCloseable {
  /** The commands that can run so. */
  @Command(
      name = "flywheel",
      subcommands = {ServeCommand.class, StoreCommand.class})
  private static final class Servers {}

  private final Server server;
  private final Parts own;

  private EmbeddedServer(Server server, Parts own) {
    this.server = server;
    this.own = own;
  }

  /** Takes the arguments of the command line, or throws {@link UserError}. */
  public static EmbeddedServer start(String... arguments) {
    return start(Servers::new, arguments);
  }

  /**
   * The same, read as this root command would read them, so that its other commands are refused by
   * name.
   */
  public static EmbeddedServer start(Supplier<Object> root, String... arguments) {
    Parts own = new Parts();
    Path scratch = own.scratchFolder();
    Map<String, String> fallbacks =
        Map.of(
            "port",
            "0",
            "admin-port",
            "0",
            "threads",
            "1",
            "cache-size",
            "32MB",
            "state-dir",
            scratch.resolve("state").toString(),
            "data-dir",
            scratch.resolve("data").toString());
    try {
      if (new Commands(root, Map.of(), fallbacks).parse(arguments)
          instanceof ServerCommand command) {
        return new EmbeddedServer(command.start(), own);
      }
      throw new UserError("Only serve and store run inside another program");
    } catch (RuntimeException failure) {
      own.close();
      throw failure;
    }
  }

  public URI endpoint() {
    return server.endpoint();
  }

  public URI adminEndpoint() {
    return server.adminEndpoint();
  }

  public URI daxEndpoint() {
    return server.daxEndpoint();
  }

  public void reset() {
    server.reset();
  }

  /** Has the live page say that the upstream's latency is simulated. */
  public void labelAsSimulated(Duration latency) {
    server.status().simulates(latency);
  }

  @Override
  public void close() {
    server.close();
    own.close();
  }
}
