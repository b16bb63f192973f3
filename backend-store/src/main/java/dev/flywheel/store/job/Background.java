package dev.flywheel.store.job;

import dev.flywheel.store.catalog.Resource;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Threads for work that takes long, or waits for others. Each is made when it is first needed. */
public final class Background implements AutoCloseable {
  /** So many backups, restores, exports and imports run at once. The others wait their turn. */
  private static final int JOBS = 4;

  private static final Duration AFTER_FAULT = Duration.ofSeconds(5);

  private final FaultLog faults = new FaultLog();
  private final Map<Object, Thread> threads = new ConcurrentHashMap<>();
  private final Semaphore jobs = new Semaphore(JOBS);
  private volatile boolean closed;

  /**
   * Starts a resource's job, unless it runs or too many do. One that fails is started afresh later.
   */
  public synchronized void startJob(Resource resource, Runnable job) {
    if (!closed && !threads.containsKey(resource.id()) && jobs.tryAcquire()) {
      start(
          resource.id(),
          "flywheel-store-" + resource.kind(),
          () -> {
            try {
              guard(job);
            } finally {
              jobs.release();
            }
          });
    }
  }

  /**
   * Takes steps on a thread of this name until the store closes, unless one does already.
   *
   * @param step returns how long to wait before the next
   */
  public synchronized void repeat(String name, Supplier<Duration> step) {
    if (!closed && !threads.containsKey(name)) {
      start(
          name,
          "flywheel-store-" + name,
          () -> {
            while (!closed) {
              guard(() -> pause(step.get()));
            }
          });
    }
  }

  /** Throws {@link CancellationException} once the store is closing. Long work calls it often. */
  public void requireOpen() {
    if (closed) {
      throw new CancellationException();
    }
  }

  /** Interrupts the threads, without waiting for them. */
  public synchronized void stop() {
    closed = true;
    threads.values().forEach(Thread::interrupt);
  }

  @Override
  public void close() {
    stop();
    while (!threads.isEmpty()) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  private void start(Object key, String name, Runnable work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } finally {
                threads.remove(key);
              }
            },
            name);
    thread.setDaemon(true);
    threads.put(key, thread);
    thread.start();
  }

  private void guard(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException | OutOfMemoryError e) {
      if (!closed) {
        faults.report("The store's background work failed", e);
        pause(AFTER_FAULT);
      }
    }
  }

  private void pause(Duration time) {
    if (!closed) {
      LockSupport.parkNanos(time.toNanos());
    }
  }
}
