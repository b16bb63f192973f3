package dev.flywheel.proxy.wiring;

import dev.flywheel.protocol.net.CaBundle;
import dev.flywheel.protocol.net.Loopback;
import dev.flywheel.proxy.fleet.link.IamTokens;
import dev.flywheel.proxy.fleet.link.RedisAddress;
import dev.flywheel.proxy.fleet.link.RedisClients;
import dev.flywheel.proxy.upstream.Credentials;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * The options that say where a fleet's server is, and how to log in to it.
 *
 * @param iam a user and a cache's name, in place of a password
 * @param primary the name under which sentinels know the server
 * @param authorities the certificates to trust in place of the JVM's
 */
public record FleetServer(
    RedisAddress address, @Nullable String iam, String primary, @Nullable Path authorities) {
  private static final Pattern IAM_LOGIN = Pattern.compile("([\\w.-]+)@([a-zA-Z][a-zA-Z\\d-]*)");

  /** Takes the options' values, or throws {@link OptionError}. */
  public static FleetServer of(
      String url,
      @Nullable String password,
      @Nullable String iam,
      String primary,
      @Nullable Path authorities) {
    RedisAddress address;
    try {
      // Beside a password of its own, a lone word before the @ is the user.
      address =
          RedisAddress.parse(password == null ? url : url.replaceFirst("(//[^:@]+)@", "$1:@"));
    } catch (IllegalArgumentException e) {
      throw new OptionError("--fleet " + e.getMessage());
    }
    if (authorities != null && !address.tls()) {
      throw new OptionError("--fleet-ca needs a rediss:// address");
    }
    RedisAddress login = password == null ? address : address.withLogin(address.user(), password);
    return new FleetServer(login, iam, primary, authorities);
  }

  RedisClients clients(Vertx vertx, Credentials credentials, String region) {
    TrustManagerFactory trust;
    try {
      trust = authorities == null ? null : CaBundle.read("--fleet-ca", authorities);
    } catch (IllegalArgumentException e) {
      throw new OptionError(String.valueOf(e.getMessage()));
    }
    if (iam == null) {
      return new RedisClients(vertx, address, primary, trust, null);
    }
    Matcher login = IAM_LOGIN.matcher(iam.strip());
    if (!login.matches() || address.password() != null) {
      throw new OptionError(
          "--fleet-iam takes a user and a cache's name, as in app@my-cache, and goes with no password");
    }
    if (!address.tls()
        && !address.nodes().stream()
            .allMatch(node -> Loopback.isHost(node.replaceFirst(":\\d+$", "")))) {
      throw new OptionError(
          "--fleet-iam needs a rediss:// address: anyone who saw a token could use it");
    }
    IamTokens tokens =
        new IamTokens(
            login.group(2), login.group(1), address.nodes().get(0), region, credentials::latest);
    return new RedisClients(vertx, address.withLogin(tokens.user(), null), primary, trust, tokens);
  }
}
