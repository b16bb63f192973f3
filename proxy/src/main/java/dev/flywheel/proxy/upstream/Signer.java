package dev.flywheel.proxy.upstream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.proxy.http.Head;
import dev.flywheel.proxy.http.Headers;
import dev.flywheel.proxy.signature.Authorization;
import dev.flywheel.proxy.signature.Signing;
import io.netty.util.AsciiString;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/**
 * Writes the signed heads of requests to one endpoint. The SDK's signer would take longer than all
 * the rest of a miss, as it works out afresh what stays the same all day. Owned by one event loop.
 */
final class Signer {
  private static final String TOKEN = "x-amz-security-token";

  /** What a request was signed with, which tells whether signing it again could help. */
  record Signature(AwsCredentials credentials, Instant time) {}

  /**
   * What follows from some credentials on one day.
   *
   * @param authorization the header, up to its signature
   */
  private record Key(
      AwsCredentials credentials,
      String day,
      @Nullable AsciiString token,
      String authorization,
      Signing signing) {}

  /** The part of a request that is signed, beside its body. */
  private record SignedHead(
      String uri, AsciiString host, AsciiString date, @Nullable AsciiString token, String target)
      implements Head {
    @Override
    public @Nullable AsciiString get(AsciiString name) {
      return switch (name.toString()) {
        case "content-type" -> Headers.JSON;
        case "host" -> host;
        case "x-amz-date" -> date;
        case TOKEN -> token;
        default -> new AsciiString(target);
      };
    }
  }

  private final String region;
  private final String canonicalPath;
  private final AsciiString host;
  private final String firstLines;

  private @Nullable Key key;
  private long second = Long.MIN_VALUE;
  private AsciiString date = AsciiString.EMPTY_STRING;

  Signer(URI endpoint, String region) {
    this.region = region;
    canonicalPath = SdkHttpUtils.urlEncodeIgnoreSlashes(endpoint.normalize().getRawPath());
    boolean usualPort = SdkHttpUtils.isUsingStandardPort(endpoint.getScheme(), endpoint.getPort());
    host = AsciiString.of(endpoint.getHost() + (usualPort ? "" : ":" + endpoint.getPort()));
    firstLines =
        "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: %s"
            .formatted(endpoint.getRawPath(), host, Headers.JSON);
  }

  /** Throws {@link IllegalArgumentException} if the target or a credential cannot be a header. */
  byte[] head(Request request, Signature signature) {
    AsciiString now = dateOf(signature.time());
    Key signer = keyFor(signature.credentials(), now.toString());
    String target =
        request.operation() == Operation.UNKNOWN ? headerValue(request.target()) : request.target();
    SignedHead signed = new SignedHead(canonicalPath, host, now, signer.token(), target);
    StringBuilder head = new StringBuilder(512).append(firstLines);
    head.append("\r\nContent-Length: ").append(request.body().length);
    head.append("\r\nX-Amz-Target: ").append(target);
    head.append("\r\nX-Amz-Date: ").append(now.toString());
    if (signer.token() != null) {
      head.append("\r\nX-Amz-Security-Token: ").append(signer.token().toString());
    }
    // Unsigned, since a load balancer on the way may add to them.
    request
        .caller()
        .trace()
        .headers()
        .forEach((name, value) -> head.append("\r\n").append(name).append(": ").append(value));
    head.append("\r\nAuthorization: ").append(signer.authorization());
    head.append(signer.signing().sign(signed, now, request.body()));
    return head.append("\r\n\r\n").toString().getBytes(ISO_8859_1);
  }

  private AsciiString dateOf(Instant time) {
    if (time.getEpochSecond() != second) {
      second = time.getEpochSecond();
      date = AsciiString.cached(Signing.DATE.format(time));
    }
    return date;
  }

  private Key keyFor(AwsCredentials credentials, String now) {
    if (key == null || !key.credentials().equals(credentials) || !now.startsWith(key.day())) {
      List<String> names = new ArrayList<>(List.of("content-type", "host", "x-amz-date"));
      AsciiString token = null;
      if (credentials instanceof AwsSessionCredentials session) {
        token = AsciiString.cached(headerValue(session.sessionToken()));
        names.add(TOKEN);
      }
      names.add("x-amz-target");
      String day = now.substring(0, now.indexOf('T'));
      Authorization unsigned =
          new Authorization(
              headerValue(credentials.accessKeyId()),
              day,
              region,
              Authorization.SERVICE,
              names,
              "");
      key =
          new Key(
              credentials,
              day,
              token,
              unsigned.toHeader(),
              new Signing(credentials.secretAccessKey().strip(), unsigned));
    }
    return key;
  }

  /** The text as it is both signed and sent. */
  private static String headerValue(String text) {
    String value = text.strip().replaceAll("[ \\t]+", " ");
    if (value.chars().anyMatch(c -> c < ' ' || c > 0xff)) {
      throw new IllegalArgumentException("Not a header's value");
    }
    return value;
  }
}
