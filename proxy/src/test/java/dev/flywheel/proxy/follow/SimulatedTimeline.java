package dev.flywheel.proxy.follow;

import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;

/** A timeline that the test moves. Tasks that are due together run in the order of their coming. */
public class SimulatedTimeline implements Timeline {
  private record Task(long at, long order, Runnable work) {}

  private final PriorityQueue<Task> tasks =
      new PriorityQueue<>(Comparator.comparingLong(Task::at).thenComparingLong(Task::order));
  private long now;
  private long order;

  @Override
  public long nanos() {
    return now;
  }

  @Override
  public void later(Duration delay, Runnable task) {
    tasks.add(new Task(now + delay.toNanos(), order++, task));
  }

  /** Runs what falls due, on the caller's thread. */
  public void pass(Duration time) {
    long end = now + time.toNanos();
    while (!tasks.isEmpty() && tasks.peek().at() <= end) {
      Task task = tasks.remove();
      now = task.at();
      task.work().run();
    }
    now = end;
  }
}
