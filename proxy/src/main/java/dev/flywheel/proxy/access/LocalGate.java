package dev.flywheel.proxy.access;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.proxy.http.Gate;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import org.jspecify.annotations.Nullable;

/**
 * Without access keys, admits this machine's programs but not its browser. A page on any site can
 * post to loopback, and by rebinding its own name to 127.0.0.1 it could read the replies too.
 */
public final class LocalGate implements Gate {
  private final Backend backend;
  private final @Nullable String region;

  /** If a region is given, requests signed for another are refused. */
  public LocalGate(Backend backend, @Nullable String region) {
    this.backend = backend;
    this.region = region;
  }

  @Override
  public Guard guard() {
    return new Guard() {
      private @Nullable String localHost;

      @Override
      public Backend admit(HttpServerRequest request, byte[] body) {
        if (request.headers().contains(HttpHeaders.ORIGIN)) {
          throw denied("requests from web pages");
        }
        String host = request.getHeader(HttpHeaders.HOST);
        if (host != null && !host.equals(localHost)) {
          if (!Loopback.isAuthority(host)) {
            throw denied("requests that name a host other than localhost or a loopback address");
          }
          localHost = host;
        }
        if (region != null) {
          String authorization = request.getHeader(HttpHeaders.AUTHORIZATION);
          if (authorization != null) {
            Authorization.parse(authorization).requireRegion(region);
          }
        }
        return backend;
      }
    };
  }

  private static DynamoException denied(String what) {
    return new DynamoException(
        ErrorType.ACCESS_DENIED, "Without --access-key, Flywheel refuses " + what);
  }
}
