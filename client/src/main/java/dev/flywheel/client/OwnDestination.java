package dev.flywheel.client;

import java.net.URI;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequest;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;

/**
 * Finds the requests that have credentials or an endpoint of their own, which the cache must not
 * answer. As the last interceptor, it stops those to which an earlier one has given either.
 */
final class OwnDestination implements ExecutionInterceptor {
  /** Nothing has been sent. */
  static final class Found extends RuntimeException {
    private static final long serialVersionUID = 1;

    private Found() {
      super(
          "This request has its own credentials or endpoint, so it is made again without the cache");
    }
  }

  private final SdkHttpRequest upstream;

  OwnDestination(URI upstream) {
    this.upstream = SdkHttpRequest.builder().method(SdkHttpMethod.POST).uri(upstream).build();
  }

  /** A plugin can give a request either. */
  static boolean isIn(@Nullable AwsRequestOverrideConfiguration own) {
    return own != null
        && (own.credentialsIdentityProvider().isPresent()
            || own.signer().isPresent()
            || own.authSchemeProvider().isPresent()
            || own.endpointProvider().isPresent()
            || !own.plugins().isEmpty());
  }

  @Override
  public void beforeTransmission(Context.BeforeTransmission call, ExecutionAttributes attributes) {
    SdkHttpRequest http = call.httpRequest();
    if (isIn(((AwsRequest) call.request()).overrideConfiguration().orElse(null))
        || http.port() != upstream.port()
        || !http.host().equalsIgnoreCase(upstream.host())
        || !http.protocol().equals(upstream.protocol())) {
      throw new Found();
    }
  }
}
