package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.net.Loopback;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a remote backend is. On AWS, streams and vector search each have a host of their own. */
public record Upstream(URI dynamodb, URI streams, URI search, String region, boolean aws) {
  private static final String REGION = "[a-z]{2,}(?:-[a-z]+)+-\\d+";
  private static final Pattern AWS_HOST =
      Pattern.compile(
          ".*?\\.(" + REGION + ")\\.(?:vpce\\.)?(?:amazonaws\\.com(?:\\.cn)?|api\\.aws)");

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
      if (chosen == null || !chosen.matches(REGION)) {
        throw new IllegalArgumentException("--upstream aws needs --region, such as eu-west-1");
      }
      return onAws(awsHost("dynamodb", chosen), chosen);
    }
    URI url = url(upstream);
    Matcher aws = AWS_HOST.matcher(url.getHost().toLowerCase(Locale.ROOT));
    if (!aws.matches()) {
      return new Upstream(url, url, url, chosen != null ? chosen : "us-east-1", false);
    }
    if (region != null && !region.equals(aws.group(1))) {
      throw new IllegalArgumentException(
          "--upstream is in " + aws.group(1) + ", but --region is " + region);
    }
    return onAws(url, aws.group(1));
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

  private static Upstream onAws(URI dynamodb, String region) {
    return new Upstream(
        dynamodb,
        awsHost("streams.dynamodb", region),
        awsHost("search-dynamodb", region),
        region,
        true);
  }

  private static URI awsHost(String service, String region) {
    String domain = region.startsWith("cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    return URI.create("https://" + service + "." + region + "." + domain + "/");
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
