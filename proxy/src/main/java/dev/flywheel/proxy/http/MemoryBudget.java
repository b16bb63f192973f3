package dev.flywheel.proxy.http;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The memory that large requests and replies under way may hold between them. */
final class MemoryBudget {
  /** A body up to this size needs no room, so small requests are served whatever the large do. */
  static final int FREE_BYTES = 16 * 1024;

  private static final long PRESSED_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final long capacity;
  private final AtomicLong used = new AtomicLong();
  private volatile long refusedAt = System.nanoTime() - PRESSED_NANOS;

  MemoryBudget(long capacity) {
    this.capacity = capacity;
  }

  static DynamoException exhausted() {
    return new DynamoException(
        ErrorType.THROTTLING, "Too many large requests are under way in Flywheel. Try again.");
  }

  long capacity() {
    return capacity;
  }

  boolean tryReserve(long bytes) {
    if (used.addAndGet(bytes) <= capacity) {
      return true;
    }
    release(bytes);
    refusedAt = System.nanoTime();
    return false;
  }

  /** Takes room even beyond the capacity. */
  void reserve(long bytes) {
    used.addAndGet(bytes);
  }

  void release(long bytes) {
    used.addAndGet(-bytes);
  }

  /** Whether someone was refused just now. */
  boolean isPressed(long now) {
    return now - refusedAt < PRESSED_NANOS;
  }
}
