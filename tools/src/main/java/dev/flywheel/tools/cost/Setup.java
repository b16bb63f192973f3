package dev.flywheel.tools.cost;

import dev.flywheel.tools.client.Endpoint;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The proxies that a {@link PatternBench} measures.
 *
 * @param title says what they are, and what is simulated
 * @param proxies each request goes to one of these, chosen at random
 * @param relay the proxies' upstream, or null where read units cannot be counted
 * @param stream whether the tables have a stream, for the proxies to follow
 */
public record Setup(
    String title,
    List<Endpoint> proxies,
    @Nullable Shadow shadow,
    @Nullable CountingRelay relay,
    boolean stream) {

  /** A proxy in shadow mode, and its admin port. */
  public record Shadow(Endpoint proxy, URI admin) {}
}
