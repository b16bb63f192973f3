package dev.flywheel.proxy.http;

import dev.flywheel.protocol.Request;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the bound that a request's {@code Cache-Control} puts on its own staleness. */
final class CacheControl {
  private static final Pattern BOUND =
      Pattern.compile("no-cache|no-store|max-age(?:\\s*=\\s*\"?(\\d{1,18}))?");

  private CacheControl() {}

  /** The tightest bound. An age that cannot be read counts as zero, as RFC 9111 advises. */
  static long maxAgeNanos(MultiMap headers) {
    long maxAge = Request.ANY_AGE;
    if (headers.contains(HttpHeaders.CACHE_CONTROL)) {
      String directives = String.join(",", headers.getAll(HttpHeaders.CACHE_CONTROL));
      for (Matcher bound = BOUND.matcher(directives.toLowerCase(Locale.ROOT)); bound.find(); ) {
        long seconds = bound.group(1) == null ? 0 : Long.parseLong(bound.group(1));
        maxAge = Math.min(maxAge, TimeUnit.SECONDS.toNanos(seconds));
      }
    }
    return maxAge;
  }
}
