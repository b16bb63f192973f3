package dev.flywheel.protocol.request;

/** What a query or a scan returns of each item. */
public enum Select {
  SPECIFIC_ATTRIBUTES,
  COUNT,
  ALL_ATTRIBUTES,
  ALL_PROJECTED_ATTRIBUTES
}
