package dev.flywheel.tools.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.tools.check.History.Span;
import dev.flywheel.tools.check.History.Verdict;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Judges the items of one read against their histories. Each item is judged by itself, since a read
 * is not a snapshot.
 */
final class Judge {
  /** What is wrong, with one example of each kind. */
  final Map<Violation, String> findings = new EnumMap<>(Violation.class);

  private final List<History> histories;
  private final Span span;
  private final long newRowNanos;
  private final BitSet returned = new BitSet();
  private long staleNanos;

  Judge(Run run, Span span) {
    histories = run.histories;
    newRowNanos = run.settings.newRowDelay.toNanos();
    this.span = span;
  }

  /** The staleness of the stalest item so far, allowed or not. */
  long staleNanos() {
    return staleNanos;
  }

  boolean wasReturned(int item) {
    return returned.get(item);
  }

  void found(Violation violation, String example) {
    findings.putIfAbsent(violation, example);
  }

  /**
   * Judges a row of the reply, and gives the write that made it, if that is known.
   *
   * @param asked whether the read may return the row that a write leaves
   * @param rowOf how it would show that row
   */
  @Nullable Write returned(
      JsonNode row, Predicate<Write> asked, Function<Write, ObjectNode> rowOf) {
    int item = Layout.itemOf(row);
    if (item < 0 || item >= Layout.ITEMS) {
      found(Violation.UNWRITTEN_ROW, row.toString());
      return null;
    }
    if (returned.get(item)) {
      found(Violation.REPEATED_ROW, "item " + item);
    }
    returned.set(item);
    History history = histories.get(item);
    int version = Layout.versionOf(row);
    Write write = history.find(version);
    if (write == null && history.isForgotten(version)) {
      found(Violation.STALE_ROW, describe(row) + ", which was overwritten long ago");
      return null;
    }
    Verdict verdict = history.judge(other -> other.version() == version, span);
    if (write == null || verdict == null || !isRowOf(write, row, rowOf)) {
      found(Violation.UNWRITTEN_ROW, row.toString());
      return null;
    }
    if (!asked.test(write)) {
      found(Violation.UNASKED_ROW, describe(row));
    }
    staleNanos = Math.max(staleNanos, verdict.staleNanos());
    if (verdict.violation()) {
      found(
          allows(item, asked) ? Violation.STALE_ROW : Violation.REMOVED_ROW,
          describe(row) + lateness(verdict));
    }
    return write;
  }

  /**
   * Judges an item that the reply lacks.
   *
   * @param due whether the read must return the row that a write leaves
   */
  void leftOut(int item, View view, Predicate<Write> due, Violation ifWrong) {
    Verdict verdict = histories.get(item).judge(due.negate(), span);
    boolean wrong = verdict == null || verdict.violation();
    if (wrong && mayHaveMoved(item, view)) {
      return;
    }
    staleNanos = Math.max(staleNanos, verdict == null ? 0 : verdict.staleNanos());
    if (wrong) {
      found(ifWrong, "item " + item + (verdict == null ? "" : lateness(verdict)));
    }
  }

  /** Whether some write of the item that this read may show passes a test. */
  boolean allows(int item, Predicate<Write> test) {
    return histories.get(item).allows(test, span);
  }

  /** Whether every write of the item that this read may show passes a test, in one position. */
  boolean requires(int item, View view, Predicate<Write> test) {
    return !allows(item, test.negate()) && !mayHaveMoved(item, view);
  }

  /** Whether a lagging global index may show the item in another place than its own, or none. */
  boolean isNew(int item, View view) {
    if (!view.kind.readsGlobalIndex()) {
      return false;
    }
    Function<Write, List<Integer>> placeOf =
        write -> List.of(view.partitionOf(write), view.positionOf(write));
    return histories.get(item).candidates(longer()).stream()
            .map(placeOf)
            .distinct()
            .filter(place -> lately(item, write -> placeOf.apply(write).equals(place)))
            .count()
        > 1;
  }

  /** Whether some write of the item that a lagging global index may show passes a test. */
  boolean lately(int item, Predicate<Write> test) {
    return histories.get(item).allows(test, longer());
  }

  private Span longer() {
    return new Span(
        span.began(), span.ended(), through -> span.allowance().applyAsLong(through) + newRowNanos);
  }

  /** A read may miss a row that moves from ahead of it to behind it. */
  private boolean mayHaveMoved(int item, View view) {
    return hasUnheardMove(item, view)
        || IntStream.range(0, view.movablePositions())
                .filter(position -> allows(item, write -> view.positionOf(write) == position))
                .count()
            > 1;
  }

  /**
   * An update that leaves a global index's key alone does not tell a cache where the item is. So
   * the row may stay missing for as long as the write that moved it there, elsewhere, may go
   * unseen.
   */
  private boolean hasUnheardMove(int item, View view) {
    return (view == View.GLOBAL || view == View.UNSORTED)
        && histories
            .get(item)
            .mayMissChangeOf(
                state ->
                    view == View.GLOBAL
                        ? List.of(state.global(), state.score())
                        : List.of(state.unsorted()),
                span);
  }

  private static boolean isRowOf(Write write, JsonNode row, Function<Write, ObjectNode> rowOf) {
    return write.state().exists() && rowOf.apply(write).equals(row);
  }

  private static String describe(JsonNode row) {
    return "version " + Layout.versionOf(row) + " of item " + Layout.itemOf(row);
  }

  private static String lateness(Verdict verdict) {
    return ", " + verdict.staleNanos() / 1000 + " µs after a newer write was acknowledged";
  }
}
