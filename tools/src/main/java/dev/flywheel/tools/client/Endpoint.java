package dev.flywheel.tools.client;

import dev.flywheel.protocol.net.Loopback;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/** Something that speaks DynamoDB's API, and the identity to present to it. */
public record Endpoint(URI uri, String region, AwsCredentialsProvider credentials) {
  public static final String DEFAULT_REGION = "us-east-1";

  private static final AwsCredentialsProvider DUMMY = parseAccessKey("dummy:dummy");

  public Endpoint {
    if (uri.getHost() == null
        || !("http".equals(uri.getScheme()) || "https".equals(uri.getScheme()))) {
      throw new IllegalArgumentException(
          "An endpoint is a URL such as http://127.0.0.1:8000, not " + uri);
    }
  }

  /** An endpoint that verifies no signatures. */
  public static Endpoint of(URI uri) {
    return new Endpoint(uri, DEFAULT_REGION, DUMMY);
  }

  /**
   * An endpoint that a user named. Without an access key ({@code ID:SECRET}), loopback gets dummy
   * credentials, so that the SDK's default chain is consulted only for other hosts.
   */
  public static Endpoint of(URI uri, String region, @Nullable String accessKey) {
    if (accessKey != null) {
      return new Endpoint(uri, region, parseAccessKey(accessKey));
    }
    Endpoint dummy = new Endpoint(uri, region, DUMMY);
    return Loopback.isHost(uri.getHost())
        ? dummy
        : new Endpoint(uri, region, DefaultCredentialsProvider.builder().build());
  }

  /** Whether its requests are signed with a key that opens nothing. */
  public boolean hasDummyCredentials() {
    return credentials.equals(DUMMY);
  }

  boolean usesTls() {
    return "https".equals(uri.getScheme());
  }

  int port() {
    if (uri.getPort() >= 0) {
      return uri.getPort();
    }
    return usesTls() ? 443 : 80;
  }

  private static AwsCredentialsProvider parseAccessKey(String accessKey) {
    String[] parts = accessKey.split(":", 2);
    if (parts.length < 2 || parts[0].isBlank() || parts[1].isBlank()) {
      throw new IllegalArgumentException("An access key is written ID:SECRET");
    }
    return StaticCredentialsProvider.create(AwsBasicCredentials.create(parts[0], parts[1]));
  }

  @Override
  public String toString() {
    return uri.toString();
  }
}
