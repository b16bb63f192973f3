package dev.flywheel.tools.check;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.tools.check.PageRead.Coverage;
import dev.flywheel.tools.check.PageRead.Cursor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One reply to a Query or Scan, judged: its rows, their order, its counts and where it ends. */
final class Page {
  /** The writes whose rows it shows, in its order. */
  final List<Write> rows = new ArrayList<>();

  private final PageRead read;
  private final @Nullable Cursor start;
  private final JsonNode reply;
  private final Judge judge;
  private @Nullable Cursor end;

  private Page(PageRead read, @Nullable Cursor start, JsonNode reply, Judge judge) {
    this.read = read;
    this.start = start;
    this.reply = reply;
    this.judge = judge;
  }

  /** What is wrong goes to the judge. */
  static Page judged(PageRead read, @Nullable Cursor start, JsonNode reply, Judge judge) {
    Page page = new Page(read, start, reply, judge);
    if (page.readEnd()) {
      page.judgeRows();
      page.judgeCounts();
      page.judgeEnd();
    }
    return page;
  }

  /** Where the next page starts, or null after the last. */
  @Nullable Cursor end() {
    return end;
  }

  /** Whether the {@code LastEvaluatedKey}, if there is one, is a key of this view at all. */
  private boolean readEnd() {
    JsonNode key = reply.get("LastEvaluatedKey");
    if (key == null) {
      return true;
    }
    int item = Layout.itemOfKey(key);
    int position = read.view.positionOfKey(key);
    if (position < 0
        || !read.view.itemsOf(read.partition).contains(item)
        || !key.equals(read.view.key(item, read.partition, position))) {
      judge.found(Violation.WRONG_PAGE_END, "no row has the key " + key);
      return false;
    }
    end = new Cursor(item, position);
    return true;
  }

  private void judgeRows() {
    for (JsonNode row : reply.path("Items")) {
      if (read.view == View.SCAN && Layout.itemOf(row) == Prober.ITEM) {
        continue;
      }
      Write write = judge.returned(row, w -> mayCover(w) && read.passesFilter(w), read::rowOf);
      if (write != null) {
        if (!rows.isEmpty() && read.compare(positionOf(write), positionOf(lastRow())) < 0) {
          judge.found(Violation.OUT_OF_ORDER, "item " + write.item());
        }
        rows.add(write);
      }
    }
    if (!read.countOnly) {
      Predicate<Write> due = write -> covers(write) && read.passesFilter(write);
      for (int item : read.view.itemsOf(read.partition)) {
        if (!judge.wasReturned(item)) {
          judge.leftOut(item, read.view, due, Violation.MISSING_ROW);
        }
      }
    }
  }

  private void judgeCounts() {
    int count = reply.path("Count").asInt(-1);
    int scanned = reply.path("ScannedCount").asInt(-1);
    boolean countFits =
        read.countOnly
            ? !reply.has("Items") && isPossibleCount(count, read::passesFilter)
            : count == reply.path("Items").size();
    boolean scannedFits =
        read.filter == null
            ? scanned == count
            : scanned >= count && isPossibleCount(scanned, write -> true);
    if (!countFits || !scannedFits) {
      judge.found(Violation.WRONG_COUNT, "Count " + count + " and ScannedCount " + scanned);
    }
  }

  private boolean isPossibleCount(int count, Predicate<Write> counted) {
    Predicate<Write> possible = counted.and(this::mayCover);
    Predicate<Write> certain = counted.and(this::covers);
    int least = 0;
    int most = 0;
    for (int item : read.view.itemsOf(read.partition)) {
      if (judge.allows(item, possible)) {
        most++;
        least += judge.requires(item, read.view, certain) ? 1 : 0;
      }
    }
    return count >= least && count <= most;
  }

  /**
   * The table is far smaller than a page of 1 MB, so only its limit ends a Query's page early,
   * except on a global index. There a page may end short, at a row that has lately left it, or at a
   * row that is tied with a new one. It may also hold the last of the rows, at its limit.
   */
  private void judgeEnd() {
    int scanned = reply.path("ScannedCount").asInt();
    Cursor last = end;
    boolean atLimit =
        last == null
            ? scanned < read.limit || mayEndOnFarBound()
            : scanned == read.limit || read.view == View.SCAN;
    if (scanned > read.limit || (!atLimit && !hasNewRows())) {
      judge.found(
          Violation.WRONG_PAGE_END,
          scanned + " rows, and " + (last == null ? "no" : "a") + " LastEvaluatedKey");
    }
    if (last == null) {
      return;
    }
    Predicate<Write> atEnd = w -> mayCover(w) && positionOf(w) == last.position();
    boolean showsLastRow = read.filter == null && !rows.isEmpty();
    boolean fits =
        showsLastRow ? read.cursorAt(lastRow()).equals(last) : judge.allows(last.item(), atEnd);
    if (!fits && !(judge.isNew(last.item(), read.view) && judge.lately(last.item(), atEnd))) {
      judge.found(
          Violation.WRONG_PAGE_END,
          "item %d is not its last row, in %s".formatted(last.item(), reply));
    }
  }

  /** DynamoDB gives no last key there. A filter or a count hides which row was the last. */
  private boolean mayEndOnFarBound() {
    boolean showsAllRows = read.filter == null && !read.countOnly;
    return read.view.itemsOf(read.partition).stream()
        .filter(read::isFarBound)
        .anyMatch(
            item -> showsAllRows ? judge.wasReturned(item) : judge.allows(item, this::mayCover));
  }

  /**
   * Whether any item has lately entered this partition of a global index, moved in it or left it.
   */
  private boolean hasNewRows() {
    return read.view.itemsOf(read.partition).stream()
        .anyMatch(
            item ->
                judge.isNew(item, read.view)
                    && judge.lately(item, write -> read.view.partitionOf(write) == read.partition));
  }

  private boolean covers(Write write) {
    return read.covers(write, start, end) == Coverage.YES;
  }

  private boolean mayCover(Write write) {
    return read.covers(write, start, end) != Coverage.NO;
  }

  private int positionOf(Write write) {
    return read.view.positionOf(write);
  }

  private Write lastRow() {
    return rows.get(rows.size() - 1);
  }
}
