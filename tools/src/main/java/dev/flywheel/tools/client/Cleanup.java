package dev.flywheel.tools.client;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;

/**
 * An action that runs once: when it is closed, or else when the JVM exits, as on Ctrl-C. At exit
 * the newest runs first, so a table goes before its server, and a server before its folder.
 */
public final class Cleanup implements AutoCloseable {
  private static final Deque<Cleanup> PENDING = new ConcurrentLinkedDeque<>();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Cleanup::runPending, "cleanup"));
  }

  private final Closeable action;
  private boolean done;

  private Cleanup(Closeable action) {
    this.action = action;
  }

  public static Cleanup onExit(Closeable action) {
    Cleanup cleanup = new Cleanup(action);
    PENDING.push(cleanup);
    return cleanup;
  }

  /** Deletes a folder with all that is in it. */
  public static Cleanup deleting(Path folder) {
    return onExit(
        () -> {
          try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
              Files.deleteIfExists(path);
            }
          }
        });
  }

  synchronized void cancel() {
    done = true;
    PENDING.remove(this);
  }

  /** Reports a failure without throwing it, which would cost the caller its results. */
  @Override
  public synchronized void close() {
    try {
      if (!done) {
        action.close();
      }
    } catch (IOException e) {
      // Not a logger: logging has its own shutdown hook, and may be gone by now.
      System.err.println(e.getMessage());
    } finally {
      cancel();
    }
  }

  private static void runPending() {
    for (Cleanup next = PENDING.peek(); next != null; next = PENDING.peek()) {
      next.close();
    }
  }
}
