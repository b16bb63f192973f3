package dev.flywheel.app.server;

import dev.flywheel.app.config.UserError;
import java.net.URI;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** The admin port, for the server that opens it and for the command that calls it. */
public final class AdminOptions {
  @Option(
      names = "--admin-host",
      paramLabel = "ADDRESS",
      description = "Where metrics, health checks, the admin API and the live page are served.")
  String host = "127.0.0.1";

  @Option(names = "--admin-port", paramLabel = "PORT", description = "Their port.")
  int port = 8090;

  @Option(
      names = "--admin-token",
      paramLabel = "SECRET",
      showDefaultValue = Visibility.NEVER,
      description = "The admin API's secret. It is needed beyond loopback, and with --access-key.")
  @Nullable String token;

  public void check() {
    ListenOptions.checkPort("--admin-port", port);
    if (host.contains("/")) {
      throw new UserError("--admin-host takes a host's name or address, not a URL");
    }
    if (token != null && !token.matches("[!-~]{1,1024}")) {
      throw new UserError("--admin-token takes 1 to 1024 printable ASCII characters, and no space");
    }
  }

  String host() {
    return host;
  }

  int port() {
    return port;
  }

  public @Nullable String token() {
    return token;
  }

  /** Where to call a server that was given these options. */
  public URI reachableEndpoint() {
    try {
      String reachable = host.equals("0.0.0.0") || host.equals("::") ? "127.0.0.1" : host;
      return ListenOptions.url("http", reachable, port).parseServerAuthority();
    } catch (IllegalArgumentException | URISyntaxException e) {
      throw new UserError("--admin-host takes a host's name or address");
    }
  }

  URI endpoint(int actualPort) {
    return ListenOptions.url("http", host, actualPort);
  }
}
