package dev.flywheel.store.job;

import java.lang.System.Logger.Level;
import java.time.Duration;

/** Spaces out the attempts at something that keeps failing, and logs when that starts and ends. */
public final class Retries {
  private static final System.Logger LOG = System.getLogger(Retries.class.getName());
  private static final long FIRST_PAUSE = Duration.ofMillis(50).toNanos();
  private static final long LONGEST_PAUSE = Duration.ofSeconds(1).toNanos();

  private final String what;
  private int failures;
  private long nextAt = System.nanoTime();

  /** Takes what a log line is to call the work. */
  public Retries(String what) {
    this.what = what;
  }

  public boolean isDue() {
    return System.nanoTime() - nextAt >= 0;
  }

  public void failed(String why) {
    if (failures == 0) {
      LOG.log(Level.WARNING, "{0} failed, and will be tried again: {1}", what, why);
    }
    nextAt = System.nanoTime() + Math.min(LONGEST_PAUSE, FIRST_PAUSE << Math.min(failures++, 10));
  }

  public void succeeded() {
    if (failures > 0) {
      LOG.log(Level.INFO, "{0} goes on.", what);
    }
    failures = 0;
  }
}
