package dev.flywheel.protocol.request;

/** Which image of the item a write returns. */
public enum ReturnValues {
  ALL_NEW,
  UPDATED_OLD,
  ALL_OLD,
  NONE,
  UPDATED_NEW
}
