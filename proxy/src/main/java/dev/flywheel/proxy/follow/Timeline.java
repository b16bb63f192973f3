package dev.flywheel.proxy.follow;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A clock, and the one thread that owns the state of a follower or of a fleet's member. */
public interface Timeline extends Executor {
  long nanos();

  void later(Duration delay, Runnable task);

  @Override
  default void execute(Runnable task) {
    later(Duration.ZERO, task);
  }

  /** The real one. The executor must have a single thread. */
  static Timeline on(ScheduledExecutorService thread) {
    return new Timeline() {
      @Override
      public long nanos() {
        return System.nanoTime();
      }

      @Override
      public void later(Duration delay, Runnable task) {
        var unused = thread.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
      }
    };
  }
}
