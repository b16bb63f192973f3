package dev.flywheel.client;

import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.proxy.http.CacheControlHeader;
import dev.flywheel.proxy.http.Head;
import dev.flywheel.proxy.http.Headers;
import dev.flywheel.proxy.http.TracedCaller;
import io.netty.util.AsciiString;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.SdkHttpFullResponse;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;

/** The headers that the HTTP port reads and writes, in the SDK's types. */
final class HttpHeads {
  private record SdkHead(SdkHttpRequest http) implements Head {
    @Override
    public String uri() {
      return http.encodedPath();
    }

    @Override
    public @Nullable AsciiString get(AsciiString name) {
      List<String> values = http.matchingHeaders(name.toString());
      return values.isEmpty() ? null : new AsciiString(String.join(",", values));
    }
  }

  @SuppressWarnings("serial") // The map is a TreeMap.
  private record Fixed(int statusCode, Map<String, List<String>> headers)
      implements SdkHttpFullResponse {
    @Override
    public Optional<AbortableInputStream> content() {
      return Optional.empty();
    }

    @Override
    public Optional<String> statusText() {
      return Optional.empty();
    }

    @Override
    public SdkHttpFullResponse.Builder toBuilder() {
      return SdkHttpFullResponse.builder().statusCode(statusCode).headers(headers);
    }
  }

  private HttpHeads() {}

  /** A copy that no caller can change. */
  static SdkHttpResponse fixed(SdkHttpResponse http) {
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    http.forEachHeader((name, values) -> headers.put(name, List.copyOf(values)));
    return new Fixed(http.statusCode(), Collections.unmodifiableMap(headers));
  }

  static Request request(SdkHttpRequest http, byte[] body, Caller caller) {
    Head head = new SdkHead(http);
    String target = http.firstMatchingHeader(Headers.TARGET.toString()).orElse("");
    return new Request(
        Operation.ofTarget(target),
        target,
        body,
        CacheControlHeader.of(head),
        TracedCaller.of(caller, head));
  }

  /** There is no checksum, since the bytes go nowhere, and no date, since the SDK signs nothing. */
  static SdkHttpFullResponse of(Reply reply) {
    String requestId =
        reply.requestId().isEmpty()
            ? HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong())
            : reply.requestId();
    SdkHttpFullResponse.Builder head =
        SdkHttpFullResponse.builder()
            .statusCode(reply.status())
            .putHeader("Content-Type", Headers.JSON.toString())
            .putHeader("Content-Length", Integer.toString(reply.length()))
            .putHeader(Headers.REQUEST_ID.toString(), requestId)
            .putHeader(Headers.CACHE_STATUS.toString(), cacheStatus(reply));
    if (!reply.missReason().isEmpty()) {
      head.putHeader(Headers.MISS.toString(), reply.missReason());
    }
    return head.build();
  }

  private static String cacheStatus(Reply reply) {
    String status =
        reply.outcome() == CacheOutcome.HIT
            ? "flywheel; hit"
            : "flywheel; fwd=" + reply.outcome().label();
    return switch (reply.detail()) {
      case "" -> status;
      case Reply.SHARED -> status + "; detail=" + Reply.SHARED;
      default -> status + "; detail=\"" + reply.detail() + '"';
    };
  }
}
