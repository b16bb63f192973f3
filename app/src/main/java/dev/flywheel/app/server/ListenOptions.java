package dev.flywheel.app.server;

import dev.flywheel.app.config.UserError;
import dev.flywheel.protocol.net.Loopback;
import dev.flywheel.proxy.socket.Listener;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where a server listens. */
final class ListenOptions {
  static final int MAX_THREADS = 1024;

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description = "Where the DynamoDB API listens. Beyond loopback it needs --access-key.")
  String host = "127.0.0.1";

  @Option(names = "--port", paramLabel = "PORT", description = "Its port; 0 picks a free one.")
  int port = 8000;

  @Mixin final AdminOptions admin = new AdminOptions();

  @Option(names = "--threads", paramLabel = "N", description = "Event loops.")
  int threads = Runtime.getRuntime().availableProcessors();

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "Serve the DynamoDB API over TLS, with this PEM certificate chain.")
  @Nullable Path certificate;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, in PEM.")
  @Nullable Path key;

  void check(boolean hasKeys) {
    checkPort("--port", port);
    admin.check();
    if (port == admin.port() && port != 0) {
      throw new UserError("--port and --admin-port are both " + port);
    }
    if (threads < 1 || threads > MAX_THREADS) {
      throw new UserError("--threads must be from 1 to " + MAX_THREADS);
    }
    if (!hasKeys && !Loopback.isHost(host)) {
      throw new UserError(
          "--host " + host + " needs --access-key: anyone who reached it could use all the data");
    }
    if ((certificate == null) != (key == null)) {
      throw new UserError("--tls-cert and --tls-key go together");
    }
    checkFile("--tls-cert", certificate);
    checkFile("--tls-key", key);
  }

  Listener listener(long spareHeap) {
    return new Listener(host, threads, tls(), spareHeap);
  }

  Listener.@Nullable Tls tls() {
    return certificate == null || key == null ? null : new Listener.Tls(certificate, key);
  }

  URI endpoint(int actualPort) {
    return url(certificate == null ? "http" : "https", host, actualPort);
  }

  static URI url(String scheme, String host, int port) {
    boolean bareIpv6 = host.contains(":") && !host.startsWith("[");
    return URI.create(scheme + "://" + (bareIpv6 ? "[" + host + "]" : host) + ":" + port);
  }

  static void checkPort(String option, int port) {
    if (port < 0 || port > 65535) {
      throw new UserError(option + " must be from 0 to 65535");
    }
  }

  private static void checkFile(String option, @Nullable Path file) {
    if (file != null && !Files.isReadable(file)) {
      throw new UserError(option + " " + file + " cannot be read");
    }
  }
}
