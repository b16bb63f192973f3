package dev.flywheel.app.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.commons.io.FileUtils;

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

  /** A temporary folder, which is deleted at the end. */
  Path scratchFolder() {
    try {
      Path folder = Files.createTempDirectory("flywheel");
      onClose(() -> FileUtils.deleteDirectory(folder.toFile()));
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
