package dev.flywheel.proxy.http;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.AsciiString;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the bound that a request's {@code Cache-Control} puts on its own staleness. */
final class CacheControl {
  private static final Pattern BOUND =
      Pattern.compile(
          "no-cache|no-store|max-age(?:\\s*=\\s*\"?(\\d{1,18}))?", Pattern.CASE_INSENSITIVE);

  private CacheControl() {}

  /** The tightest bound. An age that cannot be read counts as zero, as RFC 9111 advises. */
  static long maxAgeNanos(Head head) {
    long maxAge = dev.flywheel.protocol.CacheControl.ANY_AGE;
    AsciiString directives = head.get(HttpHeaderNames.CACHE_CONTROL);
    if (directives != null) {
      for (Matcher bound = BOUND.matcher(directives.toString()); bound.find(); ) {
        long seconds = bound.group(1) == null ? 0 : Long.parseLong(bound.group(1));
        maxAge = Math.min(maxAge, TimeUnit.SECONDS.toNanos(seconds));
      }
    }
    return maxAge;
  }
}
