package dev.flywheel.protocol.value;

/** The ten types of attribute value, named as on the wire. */
public enum AttributeType {
  S,
  N,
  B,
  BOOL,
  NULL,
  L,
  M,
  SS,
  NS,
  BS;

  /** Whether values of this type have an order, and can be keys. */
  public boolean isScalar() {
    return this == S || this == N || this == B;
  }
}
