package dev.flywheel.app.server;

import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/** What a server has opened, to be closed in reverse order when it stops or fails to start. */
final class Parts implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Parts.class.getName());

  private final Deque<AutoCloseable> open = new ArrayDeque<>();

  synchronized <T extends AutoCloseable> T add(T part) {
    open.push(part);
    return part;
  }

  void onClose(AutoCloseable action) {
    add(action);
  }

  /** One thread for timed work. What is handed to it after the end is dropped. */
  ScheduledExecutorService thread(String name) {
    ScheduledExecutorService executor =
        new ScheduledThreadPoolExecutor(
            1, task -> new Thread(task, name), new ThreadPoolExecutor.DiscardPolicy());
    onClose(executor::shutdownNow);
    return executor;
  }

  @Override
  public synchronized void close() {
    while (!open.isEmpty()) {
      try {
        open.pop().close();
      } catch (Exception e) {
        LOG.log(Level.WARNING, "A part did not stop cleanly", e);
      }
    }
  }
}
