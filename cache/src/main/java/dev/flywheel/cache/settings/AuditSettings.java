package dev.flywheel.cache.settings;

import java.time.Duration;

/**
 * The limits of the audit, which re-reads a sample of hits.
 *
 * @param interval the least time between two re-reads
 * @param budget the most that they may cost, as a fraction of the read units saved; 0 is off
 */
public record AuditSettings(Duration interval, double budget) {
  public static final AuditSettings DEFAULTS = new AuditSettings(Duration.ofSeconds(1), 0.01);
  public static final AuditSettings OFF = new AuditSettings(Duration.ofSeconds(1), 0);
}
