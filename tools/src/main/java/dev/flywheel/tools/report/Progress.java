package dev.flywheel.tools.report;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;

/** A progress bar on standard error. */
public final class Progress implements AutoCloseable {
  private static final int STEPS = 100;

  private final ProgressBar bar;
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();

  public Progress(String task) {
    bar =
        new ProgressBarBuilder()
            .setTaskName("%-6s".formatted(task))
            .setInitialMax(STEPS)
            .setStyle(ProgressBarStyle.ASCII)
            .setMaxRenderedLength(72)
            .build();
  }

  /** A bar that fills by itself in the given time. */
  public static Progress over(String task, Duration length) {
    Progress progress = new Progress(task);
    long began = System.nanoTime();
    var unused =
        progress.clock.scheduleAtFixedRate(
            () -> progress.reach((double) (System.nanoTime() - began) / (double) length.toNanos()),
            0,
            500,
            MILLISECONDS);
    return progress;
  }

  /** Moves the bar to a fraction from 0 to 1. */
  public void reach(double fraction) {
    bar.stepTo(Math.min(STEPS, (long) (fraction * STEPS)));
  }

  @Override
  public void close() {
    clock.shutdownNow();
    // Work that failed to begin is not shown as done.
    if (bar.getCurrent() > 0) {
      reach(1);
    }
    bar.close();
  }
}
