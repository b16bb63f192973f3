package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.net.Loopback;
import java.net.URI;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;

/** Where a remote backend is. On AWS, streams and vector search each have a host of their own. */
public record Upstream(URI dynamodb, URI streams, URI search, String region, boolean aws) {
  /**
   * Reads {@code --upstream}: {@code aws} or a URL.
   *
   * @param region as given by {@code --region}
   * @param ambientRegion as given by the environment, which an AWS URL's own region overrides
   * @throws IllegalArgumentException with a message for the user
   */
  public static Upstream parse(
      String upstream, @Nullable String region, @Nullable String ambientRegion) {
    String chosen = region != null ? region : ambientRegion;
    if (upstream.equalsIgnoreCase("aws")) {
      if (chosen == null || !chosen.matches(AwsHosts.REGION)) {
        throw new IllegalArgumentException("--upstream aws needs --region, such as eu-west-1");
      }
      AwsHosts hosts = new AwsHosts(chosen, false, false);
      return onAws(hosts.dynamodb(), hosts);
    }
    URI url = url(upstream);
    AwsHosts hosts = AwsHosts.like(url.getHost());
    if (hosts == null) {
      return new Upstream(url, url, url, chosen != null ? chosen : "us-east-1", false);
    }
    if (region != null && !region.equals(hosts.region())) {
      throw new IllegalArgumentException(
          "--upstream is in " + hosts.region() + ", but --region is " + region);
    }
    return onAws(url, hosts);
  }

  public boolean isLoopback() {
    return Loopback.isHost(dynamodb.getHost());
  }

  URI endpointFor(Request request) {
    if (request.target().startsWith("DynamoDBStreams_")) {
      return streams;
    }
    return request.operation() == Operation.SEARCH_VECTORS ? search : dynamodb;
  }

  private static Upstream onAws(URI dynamodb, AwsHosts hosts) {
    return new Upstream(dynamodb, hosts.streams(), hosts.search(), hosts.region(), true);
  }

  private static URI url(String text) {
    try {
      URI url = new URI(text);
      if (url.getHost() != null
          && String.valueOf(url.getScheme()).matches("https?")
          && url.getPort() <= 65535
          && url.getRawUserInfo() == null
          && url.getRawQuery() == null) {
        return url.getRawPath().isEmpty() ? url.resolve("/") : url;
      }
    } catch (URISyntaxException malformed) {
      // The message below does not repeat the text, which may hold a password.
    }
    throw new IllegalArgumentException(
        "--upstream must be aws or a URL such as http://127.0.0.1:8001, without user or query");
  }
}
