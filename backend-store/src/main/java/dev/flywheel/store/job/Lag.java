package dev.flywheel.store.job;

import java.time.Duration;

/**
 * How long the oldest change of a table has waited to be sent somewhere.
 *
 * @param to the replica's region; empty for the other kinds
 */
public record Lag(Kind kind, String table, String to, Duration time) {
  /** Where it is going. */
  public enum Kind {
    REPLICA,
    TRIGGER,
    KINESIS
  }
}
