package dev.flywheel.store.disk;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One thread that syncs for everyone who is waiting. Joining the wait takes no lock. */
public final class GroupCommit implements AutoCloseable {
  private final Queue<CompletableFuture<@Nullable Void>> waiting = new ConcurrentLinkedQueue<>();
  private final Runnable sync;
  private final Thread thread = new Thread(this::run, "flywheel-store-sync");
  private volatile boolean closed;

  private GroupCommit(Runnable sync) {
    this.sync = sync;
  }

  public static GroupCommit start(Runnable sync) {
    GroupCommit commit = new GroupCommit(sync);
    commit.thread.setDaemon(true);
    commit.thread.start();
    return commit;
  }

  /** Completes with the outcome of the first sync that starts after this call. */
  public CompletableFuture<@Nullable Void> next() {
    CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
    waiting.add(done);
    LockSupport.unpark(thread);
    return done;
  }

  /** Serves those who are waiting, and stops. Nobody may call {@link #next} any more. */
  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(thread);
    while (thread.isAlive()) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  private void run() {
    while (!closed || !waiting.isEmpty()) {
      List<CompletableFuture<@Nullable Void>> group = new ArrayList<>();
      for (var next = waiting.poll(); next != null; next = waiting.poll()) {
        group.add(next);
      }
      if (group.isEmpty()) {
        LockSupport.park(this);
        continue;
      }
      try {
        sync.run();
        group.forEach(done -> done.complete(null));
      } catch (RuntimeException | OutOfMemoryError e) {
        group.forEach(done -> done.completeExceptionally(e));
      }
    }
  }
}
