package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Request;
import dev.flywheel.proxy.http.Headers;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/** Signs requests to the upstream with the AWS SDK's signer. */
final class Signer {
  private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();
  private final String region;
  private volatile @Nullable SdkHttpRequest placeholder;

  Signer(String region) {
    this.region = region;
  }

  /** Adds every header that the request needs but its length. */
  void sign(URI endpoint, Request request, AwsCredentials credentials, MultiMap headers) {
    if (!credentials.equals(Credentials.PLACEHOLDER)) {
      signed(endpoint, request, credentials).forEachHeader(headers::add);
      return;
    }
    // Nobody can verify a placeholder's signature, so one of the right shape serves every request.
    SdkHttpRequest any = placeholder;
    if (any == null) {
      any = signed(endpoint, request, credentials);
      placeholder = any;
    }
    headers.add(HttpHeaders.CONTENT_TYPE, Headers.JSON).add(Headers.TARGET, request.target());
    headers.add(Headers.AMZ_DATE, any.firstMatchingHeader("X-Amz-Date").orElseThrow());
    headers.add(HttpHeaders.AUTHORIZATION, any.firstMatchingHeader("Authorization").orElseThrow());
  }

  private SdkHttpRequest signed(URI endpoint, Request request, AwsCredentials credentials) {
    SdkHttpRequest unsigned =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.POST)
            .uri(endpoint)
            .putHeader("Content-Type", Headers.JSON.toString())
            .putHeader("X-Amz-Target", request.target())
            .build();
    return signer
        .sign(
            sign ->
                sign.identity(credentials)
                    .request(unsigned)
                    .payload(ContentStreamProvider.fromByteArrayUnsafe(request.body()))
                    .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "dynamodb")
                    .putProperty(AwsV4HttpSigner.REGION_NAME, region))
        .request();
  }
}
