package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Request;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/** Signs requests with the AWS SDK's signer, by the upstream's clock where ours is wrong. */
final class Signer {
  /** AWS allows at least five minutes, so a smaller difference does not explain a refusal. */
  private static final Duration TOLERATED_SKEW = Duration.ofMinutes(4);

  /** What a request was signed with, which tells whether signing it again could help. */
  record Signature(AwsCredentials credentials, Instant time) {}

  private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();
  private final String region;
  private final UpstreamLog log;
  private volatile Duration upstreamAhead = Duration.ZERO;

  Signer(String region, UpstreamLog log) {
    this.region = region;
    this.log = log;
  }

  /** The upstream's time, as far as it is known. */
  Instant now() {
    return Instant.now().plus(upstreamAhead);
  }

  /** Adopts the {@code Date} of a refusal, and says so, if the signature's time was far from it. */
  boolean correctClock(Signature refused, Instant date) {
    if (Duration.between(refused.time(), date).abs().compareTo(TOLERATED_SKEW) < 0) {
      return false;
    }
    upstreamAhead = Duration.between(Instant.now(), date);
    log.clockCorrected(upstreamAhead);
    return true;
  }

  FullHttpRequest sign(URI endpoint, Request request, Signature signature) {
    SdkHttpRequest unsigned =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.POST)
            .uri(endpoint)
            .putHeader("Content-Type", "application/x-amz-json-1.0")
            .putHeader("X-Amz-Target", request.target())
            .build();
    Clock clock = Clock.fixed(signature.time(), ZoneOffset.UTC);
    FullHttpRequest http =
        new DefaultFullHttpRequest(
            HttpVersion.HTTP_1_1,
            HttpMethod.POST,
            endpoint.getRawPath(),
            Unpooled.wrappedBuffer(request.body()));
    signer
        .sign(
            sign ->
                sign.identity(signature.credentials())
                    .request(unsigned)
                    .payload(ContentStreamProvider.fromByteArrayUnsafe(request.body()))
                    .putProperty(AwsV4HttpSigner.SIGNING_CLOCK, clock)
                    .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "dynamodb")
                    .putProperty(AwsV4HttpSigner.REGION_NAME, region))
        .request()
        .forEachHeader(http.headers()::add);
    HttpUtil.setContentLength(http, request.body().length);
    return http;
  }
}
