package dev.flywheel.proxy.upstream;

import java.net.URI;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.endpoints.DynamoDbEndpointProvider;
import software.amazon.awssdk.services.dynamodb.streams.endpoints.DynamoDbStreamsEndpointProvider;

/** DynamoDB's hosts in one region, as the SDK's rules for its partition give them. */
record AwsHosts(String region, boolean fips, boolean dualStack) {
  static final String REGION = "[a-z]{2,}(?:-[a-z]+)+-\\d+";
  private static final Pattern HOST =
      Pattern.compile("(?<service>.*?)\\.(?<region>" + REGION + ")\\.(?:vpce\\.)?(?<domain>.+)");

  /** The hosts of the same region and kind as this one, or null if it is not AWS's. */
  static @Nullable AwsHosts like(String host) {
    Matcher parts = HOST.matcher(host.toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      return null;
    }
    String region = parts.group("region");
    boolean fips = parts.group("service").endsWith("-fips");
    for (boolean dualStack : new boolean[] {false, true}) {
      AwsHosts hosts = new AwsHosts(region, fips, dualStack);
      if (hosts.dynamodb().getHost().endsWith(region + "." + parts.group("domain"))) {
        return hosts;
      }
    }
    return null;
  }

  URI dynamodb() {
    return resolve(false);
  }

  URI search() {
    return resolve(true);
  }

  URI streams() {
    return DynamoDbStreamsEndpointProvider.defaultProvider()
        .resolveEndpoint(ask -> ask.region(Region.of(region)).useFips(fips).useDualStack(dualStack))
        .join()
        .url()
        .resolve("/");
  }

  private URI resolve(boolean search) {
    return DynamoDbEndpointProvider.defaultProvider()
        .resolveEndpoint(
            ask ->
                ask.region(Region.of(region))
                    .useFips(fips)
                    .useDualStack(dualStack)
                    .isSearchOperation(search))
        .join()
        .url()
        .resolve("/");
  }
}
