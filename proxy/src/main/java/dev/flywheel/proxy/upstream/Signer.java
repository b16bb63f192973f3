package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Request;
import dev.flywheel.proxy.http.Headers;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.net.URI;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/** Signs requests to the upstream with the AWS SDK's signer. */
final class Signer {
  private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();
  private final String region;

  Signer(String region) {
    this.region = region;
  }

  /** Every header that the request needs but its length. */
  MultiMap headers(URI endpoint, Request request, AwsCredentials credentials) {
    SdkHttpRequest unsigned =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.POST)
            .uri(endpoint)
            .putHeader("Content-Type", Headers.JSON.toString())
            .putHeader("X-Amz-Target", request.target())
            .build();
    MultiMap headers = HttpHeaders.headers();
    signer
        .sign(
            sign ->
                sign.identity(credentials)
                    .request(unsigned)
                    .payload(ContentStreamProvider.fromByteArrayUnsafe(request.body()))
                    .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "dynamodb")
                    .putProperty(AwsV4HttpSigner.REGION_NAME, region))
        .request()
        .forEachHeader(headers::add);
    return headers;
  }
}
