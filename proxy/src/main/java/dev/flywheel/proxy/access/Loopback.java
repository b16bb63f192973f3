package dev.flywheel.proxy.access;

import io.netty.util.NetUtil;
import io.vertx.core.net.HostAndPort;
import java.net.InetAddress;
import java.util.Locale;

/** Tells this machine's own names from all others, without asking DNS, which an attacker can. */
public final class Loopback {
  private Loopback() {}

  /** Whether a host name or address, without a port, can only mean this machine. */
  public static boolean isHost(String host) {
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
    return address != null
        ? address.isLoopbackAddress()
        : host.toLowerCase(Locale.ROOT).equals("localhost");
  }

  /** The same for a {@code Host} header. */
  public static boolean isAuthority(String authority) {
    HostAndPort parsed = HostAndPort.parseAuthority(authority, -1);
    return parsed != null && isHost(parsed.host());
  }
}
