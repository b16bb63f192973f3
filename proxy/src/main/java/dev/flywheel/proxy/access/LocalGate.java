package dev.flywheel.proxy.access;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.net.Loopback;
import dev.flywheel.proxy.http.Head;
import dev.flywheel.proxy.http.Headers;
import dev.flywheel.proxy.signature.Authorization;
import dev.flywheel.proxy.signature.DaxSignature;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/**
 * Without access keys, admits this machine's programs but not its browser. A page on any site can
 * post to loopback, and by rebinding its own name to 127.0.0.1 it could read the replies too.
 */
public final class LocalGate implements Gates {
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
      private @Nullable AsciiString localHost;
      private @Nullable AsciiString rightRegion;

      @Override
      public Backend admit(Head head, byte[] body) {
        if (head.get(HttpHeaderNames.ORIGIN) != null) {
          throw denied("requests from web pages");
        }
        AsciiString host = head.get(HttpHeaderNames.HOST);
        if (host != null && !Headers.same(host, localHost)) {
          if (!Loopback.isAuthority(host.toString())) {
            throw denied("requests that name a host other than localhost or a loopback address");
          }
          localHost = AsciiString.of(host.toString());
        }
        if (region != null) {
          AsciiString header = head.get(HttpHeaderNames.AUTHORIZATION);
          if (header != null && !Authorization.continues(header, rightRegion)) {
            Authorization authorization = Authorization.parse(header.toString());
            authorization.requireRegion(region);
            rightRegion = authorization.prefixOf(header);
          }
        }
        return backend;
      }
    };
  }

  /** No web page can open a connection as a DAX client does. */
  @Override
  public Pass pass(@Nullable DaxSignature signature) {
    if (signature != null && region != null) {
      signature.requireRegion(region);
    }
    return new Pass(backend, false, null, () -> true);
  }

  private static DynamoException denied(String what) {
    return new DynamoException(
        ErrorType.ACCESS_DENIED, "Without --access-key, Flywheel refuses " + what);
  }
}
