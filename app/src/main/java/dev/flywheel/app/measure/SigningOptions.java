package dev.flywheel.app.measure;

import dev.flywheel.tools.client.Endpoint;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** How to sign for the endpoints that a user names. */
final class SigningOptions {
  // A list, as it is for serve, so that the two can share an environment or a file.
  @Option(
      names = "--access-key",
      paramLabel = "ID:SECRET",
      showDefaultValue = Visibility.NEVER,
      description = "Sign with this key. Default: a dummy for loopback, else the AWS SDK's chain.")
  List<String> accessKeys = new ArrayList<>();

  @Option(names = "--region", paramLabel = "REGION", description = "The region to sign for.")
  String region = Endpoint.DEFAULT_REGION;

  Endpoint endpoint(URI uri) {
    return endpoint(uri, accessKeys.isEmpty() ? null : accessKeys.get(0));
  }

  Endpoint endpoint(URI uri, @Nullable String accessKey) {
    return Endpoint.of(uri, region, accessKey);
  }
}
