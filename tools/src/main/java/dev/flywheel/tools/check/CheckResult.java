package dev.flywheel.tools.check;

import static java.util.Locale.ROOT;

import dev.flywheel.tools.report.TextTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * What a check found. Its {@link #toString} is the report.
 *
 * @param writes the write requests that were acknowledged, or failed a condition as they were meant
 *     to
 * @param errors the failed requests, by cause
 * @param violationsByKind the reads that were wrong in each way
 * @param examples the first few violations of each kind
 * @param staleness how stale the stale reads were, whether allowed or not
 * @param propagation the time from a write's acknowledgement to its showing on another endpoint
 * @param neverShown the probes that had not shown after ten seconds, which are left out of that
 */
public record CheckResult(
    Duration elapsed,
    Map<ReadKind, Reads> readsByKind,
    long writes,
    Map<String, Long> errors,
    Map<Violation, Long> violationsByKind,
    List<String> examples,
    Spread staleness,
    Spread propagation,
    long neverShown) {

  /** Among the {@link #errors}: the reads whose answers said that they may lack recent writes. */
  public static final String NOT_JUDGED = "answered, but not judged, as it may lack recent writes";

  /** Answered reads. A violation is staler than allowed, or wrong in some other way. */
  public record Reads(long count, long hits, long stale, long violations) {
    Reads plus(Reads other) {
      return new Reads(
          count + other.count,
          hits + other.hits,
          stale + other.stale,
          violations + other.violations);
    }

    public double hitRate() {
      return count == 0 ? 0 : (double) hits / (double) count;
    }
  }

  /** A distribution of times. */
  public record Spread(long count, Duration p50, Duration p99, Duration max) {
    @Override
    public String toString() {
      return String.format(
          ROOT,
          "p50 %,.2f ms, p99 %,.2f ms, max %,.2f ms",
          p50.toNanos() / 1e6,
          p99.toNanos() / 1e6,
          max.toNanos() / 1e6);
    }
  }

  public Reads reads() {
    return readsByKind.values().stream().reduce(new Reads(0, 0, 0, 0), Reads::plus);
  }

  public long violations() {
    return reads().violations();
  }

  /** No violation, in a run that had something to judge. */
  public boolean passed() {
    return violations() == 0 && writes > 0 && reads().count() > 0;
  }

  @Override
  public String toString() {
    TextTable table = new TextTable();
    table.row("", List.of("reads", "hit rate", "stale", "violations"));
    readsByKind.forEach((kind, reads) -> table.row(kind.label(), cells(reads)));
    table.row("all", cells(reads()));
    StringBuilder text = new StringBuilder();
    text.append(
        String.format(
            ROOT,
            "%,d reads and %,d writes in %.1f s\n\n%s\n",
            reads().count(),
            writes,
            elapsed.toMillis() / 1e3,
            table));
    if (staleness.count() > 0) {
      text.append("Stale reads were behind by ").append(staleness).append('\n');
    }
    if (propagation.count() > 0) {
      text.append(
          String.format(
              ROOT,
              "A write showed on another endpoint after %s (%,d probes)\n",
              propagation,
              propagation.count()));
    }
    if (neverShown > 0) {
      text.append(
          String.format(
              ROOT, "%,d probes had not shown on another endpoint after 10 s\n", neverShown));
    }
    errors.forEach(
        (cause, count) ->
            text.append(String.format(ROOT, "%,d requests failed: %s\n", count, cause)));
    violationsByKind.forEach(
        (kind, count) -> text.append(String.format(ROOT, "%,d times: %s\n", count, kind.label())));
    examples.forEach(example -> text.append("Violation: ").append(example).append('\n'));
    return text.append(conclusion()).append('\n').toString();
  }

  private String conclusion() {
    if (violations() > 0) {
      return String.format(ROOT, "FAILED: %,d violations", violations());
    }
    return passed() ? "Passed: no violations" : "FAILED: no read or no write succeeded";
  }

  private static List<String> cells(Reads reads) {
    return List.of(
        String.format(ROOT, "%,d", reads.count()),
        String.format(ROOT, "%.1f%%", 100 * reads.hitRate()),
        String.format(ROOT, "%,d", reads.stale()),
        String.format(ROOT, "%,d", reads.violations()));
  }
}
