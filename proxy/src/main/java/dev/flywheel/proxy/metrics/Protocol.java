package dev.flywheel.proxy.metrics;

import java.util.Locale;

/** The front door by which a request came. */
public enum Protocol {
  HTTP,
  DAX;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
