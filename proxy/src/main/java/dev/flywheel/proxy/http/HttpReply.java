package dev.flywheel.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.ACCESS_CONTROL_ALLOW_HEADERS;
import static io.netty.handler.codec.http.HttpHeaderNames.ACCESS_CONTROL_ALLOW_METHODS;
import static io.netty.handler.codec.http.HttpHeaderNames.ACCESS_CONTROL_MAX_AGE;
import static io.netty.handler.codec.http.HttpHeaderNames.ACCESS_CONTROL_REQUEST_HEADERS;
import static io.netty.handler.codec.http.HttpHeaderNames.ALLOW;

import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.util.AsciiString;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The reply to a request that is not an API call.
 *
 * @param headOnly whether the text is announced but not sent, as for a HEAD
 */
record HttpReply(int status, Map<AsciiString, String> headers, String text, boolean headOnly) {
  private static final Pattern ROOT = Pattern.compile("(\\w+://[^/]*)?/(\\?.*)?");

  /** Two days, as DynamoDB says. */
  private static final String PREFLIGHT_SECONDS = "172800";

  /** The refusal of a head that is not HTTP/1, or is past a limit. Null for any other. */
  static @Nullable HttpReply toMalformed(HttpRequest request) {
    Throwable fault = request.decoderResult().cause();
    if (fault == null) {
      return request.protocolVersion().majorVersion() == 1 ? null : empty(501, Map.of());
    }
    if (fault instanceof TooLongHttpLineException) {
      return empty(414, Map.of());
    }
    return empty(fault instanceof TooLongHttpHeaderException ? 431 : 400, Map.of());
  }

  /**
   * Answers any method but POST. DynamoDB answers an unsigned GET with its health.
   *
   * @param fromWebPage whether it comes from a web page, and those are admitted
   */
  static HttpReply toOtherMethod(HttpRequest request, boolean fromWebPage) {
    HttpMethod method = request.method();
    if (fromWebPage && method.equals(HttpMethod.OPTIONS)) {
      return toPreflight(request);
    }
    boolean headOnly = method.equals(HttpMethod.HEAD);
    if (!headOnly && !method.equals(HttpMethod.GET)) {
      return empty(405, Map.of(ALLOW, "GET, HEAD, POST"));
    }
    return ROOT.matcher(request.uri()).matches()
        ? new HttpReply(200, Map.of(), "healthy: flywheel ", headOnly)
        : new HttpReply(
            404, Map.of(), "This is the DynamoDB API. Metrics are on the admin port.\n", headOnly);
  }

  /** A browser asks what a page may send. Any header may be sent, as the signature decides. */
  private static HttpReply toPreflight(HttpRequest request) {
    String asked = String.join(",", request.headers().getAll(ACCESS_CONTROL_REQUEST_HEADERS));
    return empty(
        200,
        Map.of(
            ACCESS_CONTROL_ALLOW_METHODS, "POST",
            ACCESS_CONTROL_ALLOW_HEADERS, asked,
            ACCESS_CONTROL_MAX_AGE, PREFLIGHT_SECONDS));
  }

  private static HttpReply empty(int status, Map<AsciiString, String> headers) {
    return new HttpReply(status, headers, "", false);
  }
}
