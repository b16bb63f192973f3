package dev.flywheel.tools.check;

import dev.flywheel.tools.check.CheckResult.Reads;
import dev.flywheel.tools.check.CheckResult.Spread;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;

/** The counts of a check under way. Thread-safe. */
final class Tally {
  private static final int EXAMPLES_OF_EACH = 3;

  private final Map<ReadKind, Reads> reads = new EnumMap<>(ReadKind.class);
  private final Map<Violation, Long> violations = new EnumMap<>(Violation.class);
  private final Map<String, Long> errors = new TreeMap<>();
  private final List<String> examples = new ArrayList<>();
  private final Histogram staleness = new Histogram(3);
  private final Histogram propagation = new Histogram(3);
  private long writes;
  private long neverShown;

  synchronized void read(ReadKind kind, boolean hit, long staleNanos) {
    reads.merge(kind, new Reads(1, hit ? 1 : 0, staleNanos > 0 ? 1 : 0, 0), Reads::plus);
    if (staleNanos > 0) {
      staleness.recordValue(staleNanos);
    }
  }

  /** Counts one wrong read, which may be wrong in several ways. */
  synchronized void violation(ReadKind kind, Map<Violation, String> findings, String read) {
    reads.merge(kind, new Reads(0, 0, 0, 1), Reads::plus);
    findings.forEach(
        (violation, example) -> {
          if (violations.merge(violation, 1L, Long::sum) <= EXAMPLES_OF_EACH) {
            examples.add(violation.label() + " (" + example + ") in " + read);
          }
        });
  }

  synchronized void write(boolean asIntended) {
    writes += asIntended ? 1 : 0;
  }

  synchronized void error(String name) {
    errors.merge(name, 1L, Long::sum);
  }

  synchronized void shown(long afterNanos) {
    propagation.recordValue(afterNanos);
  }

  synchronized void neverShown() {
    neverShown++;
  }

  synchronized CheckResult result(Duration elapsed) {
    return new CheckResult(
        elapsed,
        reads,
        writes,
        errors,
        violations,
        examples,
        spread(staleness),
        spread(propagation),
        neverShown);
  }

  private static Spread spread(Histogram nanos) {
    return new Spread(
        nanos.getTotalCount(),
        Duration.ofNanos(nanos.getValueAtPercentile(50)),
        Duration.ofNanos(nanos.getValueAtPercentile(99)),
        Duration.ofNanos(nanos.getMaxValue()));
  }
}
