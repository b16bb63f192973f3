package dev.flywheel.store.job;

import java.util.concurrent.atomic.AtomicReference;

/** Logs a fault unless it repeats the previous one, so that a failed disk cannot fill the log. */
public final class FaultLog {
  private static final System.Logger LOG = System.getLogger(FaultLog.class.getName());

  private final AtomicReference<String> last = new AtomicReference<>("");

  public void report(String what, Throwable fault) {
    String summary = what + fault;
    if (!summary.equals(last.getAndSet(summary))) {
      LOG.log(System.Logger.Level.ERROR, what, fault);
    }
  }
}
