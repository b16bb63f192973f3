package dev.flywheel.cache.schema;

import java.util.concurrent.atomic.AtomicInteger;

/** What has come of asking a table's updates to return their items. */
public final class ImageHistory {
  private static final int FIRST_PAUSE = 64;
  private static final int LONGEST_PAUSE = 4096;

  private final AtomicInteger toSkip = new AtomicInteger();
  private volatile int pause = FIRST_PAUSE;
  private volatile boolean denied;

  /** Whether IAM has refused an update only because we added {@code ReturnValues} to it. */
  public boolean isDenied() {
    return denied;
  }

  public void deny() {
    denied = true;
  }

  /** Whether to ask for an item whose size is unknown. */
  public boolean allowsTry() {
    return toSkip.get() <= 0 || toSkip.getAndDecrement() <= 0;
  }

  /** After each large item, more updates go by before the next try. */
  public void tried(boolean wasLarge) {
    int last = pause;
    if (wasLarge) {
      toSkip.set(last);
      pause = Math.min(LONGEST_PAUSE, 2 * last);
    } else if (last != FIRST_PAUSE) {
      pause = FIRST_PAUSE;
    }
  }
}
