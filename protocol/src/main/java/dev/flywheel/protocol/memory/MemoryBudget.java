package dev.flywheel.protocol.memory;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The memory that the requests and replies under way may hold between them. Whoever receives,
 * builds or sends a large one takes a {@link Share} first, and is refused if there is no room.
 */
public final class MemoryBudget {
  /** For work whose size its maker bounds, such as the background's. */
  public static final MemoryBudget UNLIMITED = new MemoryBudget(Long.MAX_VALUE / 16);

  /** A share up to this size needs no room, so small requests are served whatever the large do. */
  public static final int FREE_BYTES = 32 * 1024;

  /** A share up to this size may use the last of the budget, which larger ones leave alone. */
  private static final int MODEST_BYTES = 256 * 1024;

  private static final long PRESSED_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** What the room is for. The more work a refusal would waste, the later it comes. */
  public enum Purpose {
    /** Receiving a request or building a reply. */
    WORK(6),
    /** Sending a reply that is ready. */
    READ_REPLY(7),
    /** Passing on the reply to a write that has happened. */
    WRITE_REPLY(10);

    private final int eighths;

    Purpose(int eighths) {
      this.eighths = eighths;
    }
  }

  /** A refusal, which would be repeated while more than {@code maxUsed} bytes are in use. */
  private record Refusal(long at, long maxUsed) {}

  private final long capacity;
  private final AtomicLong used = new AtomicLong();
  private final AtomicLong kept = new AtomicLong();
  private volatile Refusal latest = new Refusal(System.nanoTime(), Long.MAX_VALUE);

  public MemoryBudget(long capacity) {
    this.capacity = capacity;
  }

  /** An empty share. */
  public Share share(Purpose purpose) {
    return new Share(capacity / 8 * purpose.eighths);
  }

  /** Whether someone was refused just now, and would still be. */
  public boolean isPressed(long now) {
    Refusal refusal = latest;
    return now - refusal.at() < PRESSED_NANOS && used.get() > refusal.maxUsed();
  }

  /**
   * Checks that more may be {@linkplain Share#keep kept}: the budget is not exceeded, and half of
   * it is still for others, such as the replies that are on their way from an upstream.
   *
   * @throws DynamoException a throttling error if not
   */
  public void requireRoomToKeep() {
    if (used.get() > capacity || kept.get() > capacity / 2) {
      throw refuse(capacity);
    }
  }

  private DynamoException refuse(long maxUsed) {
    latest = new Refusal(System.nanoTime(), maxUsed);
    return new DynamoException(
        ErrorType.THROTTLING, "Too many large requests are under way in Flywheel. Try again.");
  }

  /** One holder's part of the budget. It is used by one thread at a time. */
  public final class Share implements AutoCloseable {
    private final long limit;
    private long size;
    private long keptSize;

    private Share(long limit) {
      this.limit = limit;
    }

    /**
     * Grows this share.
     *
     * @throws DynamoException a throttling error if there is no room now, or a 413 if there never
     *     will be
     */
    public void take(long bytes) {
      growTo(size + bytes);
    }

    /** Like {@link #take}, to a total. */
    public void growTo(long total) {
      if (total <= size) {
        return;
      }
      if (total > limit) {
        throw new DynamoException(
            ErrorType.REQUEST_ENTITY_TOO_LARGE,
            "This request or its reply needs more memory than Flywheel's heap can spare: send or"
                + " ask for less at once, or give Flywheel a larger heap");
      }
      long more = charge(total) - charge(size);
      long allowed = total <= MODEST_BYTES ? Math.max(limit, capacity) : limit;
      if (more > 0 && used.addAndGet(more) > allowed) {
        used.addAndGet(-more);
        throw refuse(allowed - total);
      }
      size = total;
    }

    /**
     * Grows this share even past the budget, for what is in memory already and cannot be refused.
     */
    public void keep(long bytes) {
      used.addAndGet(charge(size + bytes) - charge(size));
      kept.addAndGet(bytes);
      size += bytes;
      keptSize += bytes;
    }

    /** Gives the room back. The share can then be used again. */
    @Override
    public void close() {
      if (size > FREE_BYTES) {
        used.addAndGet(-size);
      }
      if (keptSize > 0) {
        kept.addAndGet(-keptSize);
      }
      size = 0;
      keptSize = 0;
    }

    private static long charge(long size) {
      return size > FREE_BYTES ? size : 0;
    }
  }
}
