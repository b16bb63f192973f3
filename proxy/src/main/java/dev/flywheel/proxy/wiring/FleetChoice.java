package dev.flywheel.proxy.wiring;

import dev.flywheel.cache.peer.Scope;
import dev.flywheel.proxy.fleet.member.FleetSettings;
import dev.flywheel.proxy.fleet.wire.Secret;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The options that join a cache to others.
 *
 * @param writes all, none, or the names of the tables that it may write
 * @param state where to learn of members that have died here, if anywhere
 */
public record FleetChoice(
    FleetServer server,
    String name,
    @Nullable String secret,
    boolean optional,
    Duration forgetAfter,
    List<String> writes,
    @Nullable StateDir state) {
  /** A member with a small cache still reads as much as any other, and so has as much to share. */
  private static final long LEAST_SHARED_BYTES = 256 << 20;

  /**
   * Call this if there is no {@code --fleet}. Alone, it would be an outside writer to the others.
   */
  public static void requireNotMeant(
      @Nullable String secret, boolean optional, @Nullable String iam) {
    if (secret != null || optional || iam != null) {
      throw new OptionError(
          "--fleet-secret, --fleet-optional and --fleet-iam need --fleet, the server's address");
    }
  }

  /** Leaves out the secret. */
  @Override
  public String toString() {
    return name + " at " + server.address();
  }

  FleetSettings settings(long cacheBytes) {
    String text = secret == null ? null : secret.strip();
    if (text != null && text.length() < Secret.MIN_LENGTH) {
      throw new OptionError(
          "--fleet-secret needs at least 32 characters. Make one with: openssl rand -hex 32");
    }
    if (!name.matches("[\\w.:-]{1,128}")) {
      throw new OptionError("--fleet-name takes up to 128 letters, digits and _ . : -");
    }
    if (forgetAfter.toSeconds() < 1 || forgetAfter.compareTo(Duration.ofDays(30)) > 0) {
      throw new OptionError("--fleet-forget must be from 1s to 30 days");
    }
    List<String> tables = writes.equals(List.of("none")) ? List.of() : writes;
    if (!tables.stream().allMatch(table -> table.matches("[\\w.-]+"))) {
      throw new OptionError("--fleet-writes takes all, none, or the names of tables");
    }
    Set<Long> scopes =
        tables.stream()
            .map(
                table ->
                    table.equalsIgnoreCase("all") ? Scope.EVERYTHING.id() : Scope.named(table).id())
            .collect(Collectors.toSet());
    return new FleetSettings(
        forgetAfter,
        scopes,
        text == null ? null : new Secret(text, name),
        Math.max(cacheBytes, LEAST_SHARED_BYTES),
        optional);
  }
}
