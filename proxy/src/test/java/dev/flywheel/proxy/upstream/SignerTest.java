package dev.flywheel.proxy.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.signer.Aws4Signer;
import software.amazon.awssdk.auth.signer.params.Aws4SignerParams;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpFullRequest;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.regions.Region;

class SignerTest {
  private static final AwsCredentials PLAIN = AwsBasicCredentials.create("id", "secret");
  private static final AwsCredentials SESSION =
      AwsSessionCredentials.create("other", "s3cr/et+", " to/ken==\n");
  private static final Instant BEFORE_MIDNIGHT = Instant.parse("2026-02-28T23:59:59.500Z");

  /** One signer meets each change of credentials, second and day, as it would in use. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://dynamodb.eu-west-1.amazonaws.com/",
        "https://example.test:443/",
        "http://[::1]:8001/",
        "http://localhost:8001/a%20b/../c:d/"
      })
  @SuppressWarnings("deprecation") // The newer signer adds a header that DynamoDB does not need.
  void itSignsAsTheSdkDoes(URI endpoint) {
    Signer signer = new Signer(endpoint, "eu-west-1");
    Random random = new Random(1);
    for (int i = 0; i < 40; i++) {
      AwsCredentials credentials = random.nextInt(3) == 0 ? SESSION : PLAIN;
      Instant time = BEFORE_MIDNIGHT.plusMillis(random.nextInt(2000));
      byte[] body = new byte[random.nextInt(300)];
      random.nextBytes(body);
      Request request =
          i % 5 == 0 ? unknown("Some  Other.Call", body) : Request.of(Operation.QUERY, body);

      String head =
          new String(signer.head(request, new Signer.Signature(credentials, time)), UTF_8);

      SdkHttpFullRequest expected =
          Aws4Signer.create()
              .sign(
                  SdkHttpFullRequest.builder()
                      .method(SdkHttpMethod.POST)
                      .uri(endpoint)
                      .putHeader("Content-Type", "application/x-amz-json-1.0")
                      .putHeader("X-Amz-Target", request.target().replace("  ", " "))
                      .contentStreamProvider(ContentStreamProvider.fromByteArray(body))
                      .build(),
                  Aws4SignerParams.builder()
                      .awsCredentials(credentials)
                      .signingName("dynamodb")
                      .signingRegion(Region.EU_WEST_1)
                      .signingClockOverride(Clock.fixed(time, ZoneOffset.UTC))
                      .build());
      List<String> lines = new ArrayList<>();
      lines.add("POST " + endpoint.getRawPath() + " HTTP/1.1");
      lines.add("Content-Length: " + body.length);
      expected.forEachHeader((name, values) -> lines.add(name + ": " + values.get(0)));
      assertThat(head).endsWith("\r\n\r\n");
      assertThat(head.strip().lines()).containsExactlyInAnyOrderElementsOf(lines);
    }
  }

  @Test
  void noTextCanStartAHeaderOfItsOwn() {
    Signer signer = new Signer(URI.create("http://localhost/"), "eu-west-1");
    Request query = Request.of(Operation.QUERY, new byte[0]);
    AwsCredentials broken = AwsSessionCredentials.create("id", "secret", "a\r\nX-More: b");

    assertThatThrownBy(() -> signer.head(query, new Signer.Signature(broken, BEFORE_MIDNIGHT)))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(
            () ->
                signer.head(
                    unknown("a\nX-More: b", new byte[0]),
                    new Signer.Signature(PLAIN, BEFORE_MIDNIGHT)))
        .isInstanceOf(IllegalArgumentException.class);
  }

  private static Request unknown(String target, byte[] body) {
    return new Request(Operation.UNKNOWN, target, body, CacheControl.DEFAULT, Caller.BACKGROUND);
  }
}
