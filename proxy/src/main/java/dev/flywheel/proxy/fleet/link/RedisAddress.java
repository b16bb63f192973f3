package dev.flywheel.proxy.fleet.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A Valkey or Redis server, and how to log in to it. Its text never holds the credentials. */
public record RedisAddress(
    boolean tls, String host, int port, @Nullable String user, @Nullable String password) {
  private static final int DEFAULT_PORT = 6379;

  /** A database number is allowed and ignored: channels belong to none. */
  private static final Pattern URL =
      Pattern.compile(
          "(?i:redis(?<tls>s)?)://(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?"
              + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?(?:/\\d*)?");

  /** Throws {@link IllegalArgumentException}, with a message that repeats nothing of the URL. */
  public static RedisAddress parse(String url) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "must be redis://[[USER]:PASSWORD@]HOST[:PORT], or the same with rediss://");
    }
    int port = parts.group("port") == null ? DEFAULT_PORT : Integer.parseInt(parts.group("port"));
    if (port < 1 || port > 65535) {
      throw new IllegalArgumentException("must have a port from 1 to 65535");
    }
    return new RedisAddress(
        parts.group("tls") != null,
        parts.group("host"),
        port,
        decode(parts.group("user")),
        decode(parts.group("password")));
  }

  public RedisAddress withPassword(String password) {
    return new RedisAddress(tls, host, port, user, password);
  }

  @Override
  public String toString() {
    return (tls ? "rediss://" : "redis://") + host + ":" + port;
  }

  private static @Nullable String decode(@Nullable String text) {
    try {
      return text == null || text.isEmpty()
          ? null
          : URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException quotesTheText) {
      throw new IllegalArgumentException("must write a % in its credentials as %25");
    }
  }
}
