package dev.flywheel.proxy.upstream;

import java.time.Duration;

/**
 * How long a request may take, from its start.
 *
 * @param request for a read, and for a write until it is sent
 * @param sentWrite for a write that has been sent. A 503 makes an SDK send it again, so this should
 *     be longer than clients wait.
 */
public record Timeouts(Duration request, Duration sentWrite) {
  /** One limit for everything. */
  public static Timeouts of(Duration limit) {
    return new Timeouts(limit, limit);
  }
}
