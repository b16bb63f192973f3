package dev.flywheel.proxy.warm;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.flywheel.cache.CacheAdmin;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.Unawaited;
import dev.flywheel.protocol.capacity.CapacityUnits;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Fetches what was hot before a restart, and from then on keeps the file of it up to date. */
public final class WarmStart {
  private static final System.Logger LOG = System.getLogger(WarmStart.class.getName());
  private static final int AT_ONCE = 32;

  /** An upstream that throttles or is down is better left alone. */
  private static final int MOST_FAILURES = 32;

  /** The bounds on fetching. */
  public record Limits(int readUnitsPerSecond, Duration time) {}

  private final HotFile file;
  private final Backend front;
  private final CacheAdmin cache;
  private final Limits limits;

  // Guarded by this.
  private boolean saveFailed;

  /** Until then the file says more than the cache does. */
  private volatile boolean fetched;

  /** The backend is the cache as clients reach it. */
  public WarmStart(HotFile file, Backend front, CacheAdmin cache, Limits limits) {
    this.file = file;
    this.front = front;
    this.cache = cache;
    this.limits = limits;
    cache.rememberQueries();
  }

  /** Blocks while it fetches, and logs one line. An interrupt ends it. */
  public void fetch() {
    try {
      List<Request> reads = file.read();
      long began = System.nanoTime();
      int answered = send(reads, began + limits.time().toNanos());
      LOG.log(
          Level.INFO,
          "Warm start: fetched {0} of {1} hot keys and queries in {2} ms.",
          answered,
          reads.size(),
          TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
      fetched = true;
    } catch (IOException unusable) {
      LOG.log(Level.INFO, "Starting cold: {0} {1}.", file.path(), unusable.getMessage());
      fetched = true;
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }

  /** Writes the file, unless nothing is hot, as after a flush or in an outage. */
  public synchronized void save() {
    List<Request> reads = fetched ? cache.hotReads(HotFile.MAX_READS) : List.of();
    try {
      if (!reads.isEmpty()) {
        file.write(reads);
        saveFailed = false;
      }
    } catch (IOException e) {
      if (!saveFailed && !Thread.currentThread().isInterrupted()) {
        LOG.log(Level.WARNING, "Cannot write {0} for the next start: {1}", file.path(), e);
      }
      saveFailed = true;
    }
  }

  /** Returns how many were answered in time. */
  private int send(List<Request> reads, long deadline) throws InterruptedException {
    long nanosPerHalfUnit = TimeUnit.SECONDS.toNanos(1) / 2 / limits.readUnitsPerSecond();
    Semaphore places = new Semaphore(AT_ONCE);
    AtomicLong nextAt = new AtomicLong(System.nanoTime());
    AtomicInteger answered = new AtomicInteger();
    AtomicInteger failed = new AtomicInteger();
    for (Request read : reads) {
      if (!places.tryAcquire(deadline - System.nanoTime(), NANOSECONDS)) {
        return answered.get();
      }
      // A slow spell earns no burst afterwards.
      long earliest = System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(10);
      long turn =
          nextAt.updateAndGet(at -> (at - earliest < 0 ? earliest : at) + nanosPerHalfUnit)
              - nanosPerHalfUnit;
      if (turn - deadline >= 0
          || System.nanoTime() - deadline >= 0
          || failed.get() >= MOST_FAILURES) {
        places.release();
        break;
      }
      NANOSECONDS.sleep(turn - System.nanoTime());

      Unawaited.logFailureOf(
          front
              .handle(read)
              .thenAccept(
                  reply -> {
                    answered.addAndGet(reply.isOk() ? 1 : 0);
                    failed.addAndGet(reply.isTransient() ? 1 : 0);
                    // Its first half unit was paid beforehand. JSON is longer than the items in it.
                    nextAt.addAndGet(
                        nanosPerHalfUnit * (CapacityUnits.readHalves(reply.length()) - 1));
                    places.release();
                  }));
    }
    var unused = places.tryAcquire(AT_ONCE, deadline - System.nanoTime(), NANOSECONDS);
    return answered.get();
  }
}
