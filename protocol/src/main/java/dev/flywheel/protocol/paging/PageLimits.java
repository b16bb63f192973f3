package dev.flywheel.protocol.paging;

/**
 * Where a page ends. Rows count before the filter, and a full page has a {@code LastEvaluatedKey}
 * unless that is the {@link PageSource#isLastPossible last possible} key.
 */
public final class PageLimits {
  public static final int MAX_BYTES = 1024 * 1024;

  private PageLimits() {}

  /** Whether a page is full once it has read so many rows, of so many bytes in all. */
  public static boolean isFull(int rows, long bytes, int limit) {
    return rows >= limit || bytes >= MAX_BYTES;
  }

  /**
   * Whether a backend might end a page here for its size. Backends add overheads of their own, such
   * as 100 bytes for each row of an index, so only they know the very place.
   */
  public static boolean isNearlyFull(int rows, long bytes) {
    return bytes + 128L * rows >= MAX_BYTES * 7 / 8;
  }
}
