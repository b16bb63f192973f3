package dev.flywheel.app.server;

import dev.flywheel.app.config.UserError;
import dev.flywheel.proxy.metrics.Exposition;
import dev.flywheel.proxy.socket.Listener;
import dev.flywheel.proxy.socket.Ports;
import dev.flywheel.proxy.socket.ServerCertificate;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Keeps the server's certificate up to date with its files. Owned by the admin worker. */
final class Certificates {
  static final Duration POLL = Duration.ofSeconds(2);

  private static final System.Logger LOG = System.getLogger(Certificates.class.getName());

  /** A certificate that can be served, and where it came from. */
  record Checked(Listener.Tls files, ServerCertificate certificate, Instant expiry) {
    /** Throws {@link UserError} if it cannot. */
    static Checked read(Listener.Tls files, Vertx vertx) {
      try {
        ServerCertificate certificate = ServerCertificate.read(files);
        return new Checked(files, certificate, certificate.check(vertx));
      } catch (IOException e) {
        throw new UserError(
            "--tls-cert %s and --tls-key %s cannot be used: %s"
                .formatted(files.certificate(), files.key(), e.getMessage()));
      }
    }
  }

  private final Vertx vertx;
  private final Ports ports;
  private Checked served;
  private @Nullable ServerCertificate lastSeen;
  private int failuresInARow;

  Certificates(Vertx vertx, Ports ports, Checked served) {
    this.vertx = vertx;
    this.ports = ports;
    this.served = served;
    lastSeen = served.certificate();
  }

  Checked read(Listener.Tls files) {
    return Checked.read(files, vertx);
  }

  /** Gives it to new connections, and says whether it differs from the last. */
  boolean serve(Checked next) {
    boolean differs = !next.certificate().equals(served.certificate());
    if (differs) {
      ports.serve(next.certificate()).await();
      LOG.log(Level.INFO, "Serving a new certificate, which expires at {0}.", next.expiry());
    }
    served = next;
    lastSeen = next.certificate();
    failuresInARow = 0;
    return differs;
  }

  /** Serves what the files hold now. One failure is no news, as a renewal writes them in turn. */
  void poll() {
    try {
      if (failuresInARow > 0 || !ServerCertificate.read(served.files()).equals(lastSeen)) {
        var unused = serve(read(served.files()));
      }
    } catch (IOException | RuntimeException e) {
      if (++failuresInARow == 2) {
        LOG.log(Level.WARNING, "Still serving the old certificate: {0}", e.getMessage());
      }
    }
  }

  void export(Exposition out) {
    out.gauge("tls_certificate_expiry_timestamp_seconds", "When the served certificate expires.")
        .add((double) served.expiry().getEpochSecond());
  }
}
