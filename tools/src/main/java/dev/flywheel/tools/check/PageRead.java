package dev.flywheel.tools.check;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A Query or Scan, and what it means. {@link PageReads} sets its fields, and then they stay. */
final class PageRead {
  static final int NO_LIMIT = Integer.MAX_VALUE;

  /** The row at which one page ended, and after which the next starts. */
  record Cursor(int item, int position) {}

  /** Whether a page passes over a row. */
  enum Coverage {
    NO,
    /** The row has the same index key as a cursor, so it may lie on either side of that. */
    PERHAPS,
    YES
  }

  final View view;
  final int partition;

  /** The request, without a start key. */
  final ObjectNode body;

  int lowest = Integer.MIN_VALUE;
  int highest = Integer.MAX_VALUE;
  boolean forward = true;
  int limit = NO_LIMIT;
  @Nullable Predicate<Write> filter;
  List<String> projection = List.of();
  boolean countOnly;

  /** Where its first page starts, if not at the beginning. */
  @Nullable Cursor start;

  /** Whether it goes on to the last page. */
  boolean walks;

  PageRead(View view, int partition, ObjectNode body) {
    this.view = view;
    this.partition = partition;
    this.body = body;
  }

  ObjectNode request(@Nullable Cursor after) {
    return after == null
        ? body
        : body.objectNode()
            .<ObjectNode>setAll(body)
            .set("ExclusiveStartKey", view.key(after.item(), partition, after.position()));
  }

  /** Whether the page from after one cursor up to another covers the row that a write leaves. */
  Coverage covers(Write write, @Nullable Cursor after, @Nullable Cursor upTo) {
    int position = view.positionOf(write);
    if (view.partitionOf(write) != partition || position < lowest || position > highest) {
      return Coverage.NO;
    }
    int fromStart = after == null ? 1 : compare(position, after.position());
    int fromEnd = upTo == null ? -1 : compare(position, upTo.position());
    if (fromStart < 0 || fromEnd > 0 || (fromStart == 0 && isAt(write, after))) {
      return Coverage.NO;
    }
    return fromStart == 0 || (fromEnd == 0 && !isAt(write, upTo)) ? Coverage.PERHAPS : Coverage.YES;
  }

  /** Whether this is the last key that a query of the table selects. */
  boolean isFarBound(int item) {
    return view == View.TABLE && item == (forward ? highest : lowest);
  }

  /** Compares positions in the direction of this read. */
  int compare(int position, int other) {
    return forward ? Integer.compare(position, other) : Integer.compare(other, position);
  }

  boolean passesFilter(Write write) {
    return filter == null || filter.test(write);
  }

  ObjectNode rowOf(Write write) {
    ObjectNode row = view.rowOf(write);
    return projection.isEmpty() ? row : row.retain(projection);
  }

  Cursor cursorAt(Write write) {
    return new Cursor(write.item(), view.positionOf(write));
  }

  private static boolean isAt(Write write, @Nullable Cursor cursor) {
    return cursor != null && cursor.item() == write.item();
  }
}
