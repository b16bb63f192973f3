package dev.flywheel.store.partition;

import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A live partition. Its lock orders the writes to its items, and is never held during a sync. */
public final class Partition {
  private final HashRange range;
  private final ReentrantLock lock = new ReentrantLock();
  private final Allowance allowance = new Allowance();
  private long lastPosition;

  /** Takes the position of the last stream record of this partition or its parent. */
  public Partition(HashRange range, long lastPosition) {
    this.range = range;
    this.lastPosition = lastPosition;
  }

  public HashRange range() {
    return range;
  }

  public Allowance allowance() {
    return allowance;
  }

  /** Needs the lock. */
  public long lastPosition() {
    assert lock.isHeldByCurrentThread();
    return lastPosition;
  }

  /** The position for a new stream record. Needs the lock. */
  public long nextPosition() {
    assert lock.isHeldByCurrentThread();
    return ++lastPosition;
  }

  /** Runs with the locks of partitions that are in order of table id, and then of their own. */
  @SuppressWarnings("LockNotBeforeTry") // The count keeps a partial acquisition releasable.
  public static <T extends @Nullable Object> T locking(
      List<Partition> ordered, Supplier<T> action) {
    int held = 0;
    try {
      for (Partition partition : ordered) {
        partition.lock.lock();
        held++;
      }
      return action.get();
    } finally {
      while (held > 0) {
        ordered.get(--held).lock.unlock();
      }
    }
  }
}
