package dev.flywheel.cache.forward;

import dev.flywheel.protocol.Reply;
import java.util.Set;

/** Sorts a backend's error replies. */
public final class Failures {
  private static final Set<String> THROTTLES =
      Set.of(
          "ThrottlingException", "ProvisionedThroughputExceededException", "RequestLimitExceeded");

  private Failures() {}

  /** Whether the backend is busy or down, whatever it was asked. */
  public static boolean isTransient(Reply reply) {
    return reply.status() >= 500 || reply.status() == 429 || THROTTLES.contains(reply.errorName());
  }
}
