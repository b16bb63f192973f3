package dev.flywheel.protocol;

import java.util.Map;

/** A request's tracing headers, by name, which go with each call that it causes. */
public record Trace(Map<String, String> headers) {
  public static final Trace NONE = new Trace(Map.of());
}
