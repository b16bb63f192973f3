package dev.flywheel.proxy.socket;

import io.netty.util.NetUtil;
import io.vertx.core.Future;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.function.Function;

/** Listens on both of {@code localhost}'s addresses, since some clients try only one of them. */
public final class Localhost {
  private static final String IPV4 = "127.0.0.1";
  private static final String IPV6 = "::1";

  private Localhost() {}

  /**
   * Listens on a host. For 127.0.0.1 or {@code localhost}, that includes ::1 if the machine has it.
   *
   * @param port 0 for any free port
   * @param bind starts a new server at an address, and gives its port
   * @return the port
   */
  public static Future<Integer> listen(
      String host, int port, Function<SocketAddress, Future<Integer>> bind) {
    return listen(host, port, 0, bind);
  }

  /** As above. Calls for port 0 get the same free port if they name the same group, above 0. */
  static Future<Integer> listen(
      String host, int port, int group, Function<SocketAddress, Future<Integer>> bind) {
    boolean local = host.equals(IPV4) || host.equalsIgnoreCase("localhost");
    String first = local ? IPV4 : host;
    Future<Integer> bound =
        bind.apply(
            port == 0 && group > 0
                ? SocketAddress.sharedRandomPort(group, first)
                : SocketAddress.inetSocketAddress(port, first));
    if (!local || !hasIpv6()) {
      return bound;
    }
    return bound.compose(
        actual ->
            bind.apply(SocketAddress.inetSocketAddress(actual, IPV6))
                .recover(failure -> port == 0 ? bound : taken(failure)));
  }

  /**
   * Some clients of {@code localhost} would reach another program. A port that we picked is exempt,
   * as its clients are given the IPv4 address.
   */
  private static Future<Integer> taken(Throwable failure) {
    return Future.failedFuture(
        new IOException(
            "localhost also means " + IPV6 + ", which failed: " + failure.getMessage(), failure));
  }

  private static boolean hasIpv6() {
    try {
      return NetworkInterface.getByInetAddress(NetUtil.LOCALHOST6) != null;
    } catch (SocketException unknown) {
      return false;
    }
  }
}
