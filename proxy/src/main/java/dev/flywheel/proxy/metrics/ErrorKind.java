package dev.flywheel.proxy.metrics;

import dev.flywheel.protocol.Reply;

/** Whose trouble an error is. */
public enum ErrorKind {
  /** An answer to what the client asked: a failed condition, a bad request, a refused key. */
  CLIENT,
  THROTTLE,
  SERVER;

  static ErrorKind of(Reply error) {
    if (error.isThrottled()) {
      return THROTTLE;
    }
    return error.status() >= 400 && error.status() < 500 ? CLIENT : SERVER;
  }
}
