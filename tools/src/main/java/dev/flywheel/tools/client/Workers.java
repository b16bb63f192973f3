package dev.flywheel.tools.client;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Runs blocking clients side by side, each on a thread of its own. */
public final class Workers {
  /** The work of one thread. A long one should end when its thread is interrupted. */
  @FunctionalInterface
  public interface Work {
    void run(int worker) throws IOException;
  }

  private Workers() {}

  /** Returns when all have finished. The first failure interrupts the others, and is thrown. */
  public static void run(int count, Work work) throws IOException {
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      CompletionService<Integer> finished = new ExecutorCompletionService<>(threads);
      for (int i = 0; i < count; i++) {
        int worker = i;
        var unused =
            finished.submit(
                () -> {
                  work.run(worker);
                  return worker;
                });
      }
      for (int i = 0; i < count; i++) {
        finished.take().get();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw new IllegalStateException(e.getCause());
    } finally {
      threads.shutdownNow();
    }
  }
}
