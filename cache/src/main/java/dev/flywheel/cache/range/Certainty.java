package dev.flywheel.cache.range;

/** How much is known of an item after a change. */
public enum Certainty {
  /** It is as given: a write succeeded, and overlapped no other. */
  KNOWN,

  /**
   * It is as given, unless the change had no lasting effect: a transaction may be a replay, and a
   * stream record old news. So a row that says the same is right, and any other is suspect.
   */
  LIKELY,

  UNKNOWN
}
