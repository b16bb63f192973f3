package dev.flywheel.tools.check;

/** The ways in which a read can be wrong. */
public enum Violation {
  STALE_ROW("stale row"),
  REMOVED_ROW("deleted or moved row"),
  MISSING_ROW("missing row"),
  /** Left out by a walk from the first page to the last, in which it stayed in its place. */
  SKIPPED_ROW("row skipped between pages"),
  REPEATED_ROW("repeated row"),
  OUT_OF_ORDER("row out of order"),
  /** Outside the request's keys, bounds or filter. */
  UNASKED_ROW("row that was not asked for"),
  UNWRITTEN_ROW("row that nobody wrote"),
  WRONG_COUNT("wrong count"),
  WRONG_PAGE_END("wrong end of a page");

  private final String label;

  Violation(String label) {
    this.label = label;
  }

  String label() {
    return label;
  }
}
