package dev.flywheel.proxy.metrics;

import java.util.Set;

/** Whose trouble an error is. */
public enum ErrorKind {
  /** An answer to what the client asked: a failed condition, a bad request, a refused key. */
  CLIENT,
  THROTTLE,
  SERVER;

  private static final Set<String> THROTTLES =
      Set.of(
          "ThrottlingException", "ProvisionedThroughputExceededException", "RequestLimitExceeded");

  static ErrorKind of(int status, String error) {
    if (status == 429 || THROTTLES.contains(error)) {
      return THROTTLE;
    }
    return status >= 400 && status < 500 ? CLIENT : SERVER;
  }
}
