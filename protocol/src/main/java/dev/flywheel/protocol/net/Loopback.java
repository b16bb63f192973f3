package dev.flywheel.protocol.net;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells this machine's own names from all others. It never asks DNS, which others control. */
public final class Loopback {
  private static final Pattern IPV4 = Pattern.compile("127(\\.(25[0-5]|2[0-4]\\d|1?\\d?\\d)){3}");
  private static final Pattern IPV6 = Pattern.compile("\\[?([\\p{XDigit}.]*:[\\p{XDigit}:.]*)]?");
  private static final Pattern AUTHORITY = Pattern.compile("(\\[[^]]*]|[^:]*)(:\\d{0,5})?");

  private Loopback() {}

  /** Whether a host name or address, without a port, can only mean this machine. */
  public static boolean isHost(String host) {
    Matcher ipv6 = IPV6.matcher(host);
    if (!ipv6.matches()) {
      return host.equalsIgnoreCase("localhost") || IPV4.matcher(host).matches();
    }
    try {
      // In brackets it is parsed as an address, and never looked up.
      return InetAddress.getByName("[" + ipv6.group(1) + "]").isLoopbackAddress();
    } catch (UnknownHostException malformed) {
      return false;
    }
  }

  /** The same for a {@code Host} header. */
  public static boolean isAuthority(String authority) {
    Matcher parts = AUTHORITY.matcher(authority);
    return parts.matches() && isHost(parts.group(1));
  }
}
