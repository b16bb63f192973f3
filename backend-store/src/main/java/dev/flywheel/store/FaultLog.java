package dev.flywheel.store;

import java.util.concurrent.atomic.AtomicReference;

/** Logs a fault unless it repeats the previous one, so that a failed disk cannot fill the log. */
final class FaultLog {
  private static final System.Logger LOG = System.getLogger(Store.class.getName());

  private final AtomicReference<String> last = new AtomicReference<>("");

  void report(String what, Throwable fault) {
    String summary = what + fault;
    if (!summary.equals(last.getAndSet(summary))) {
      LOG.log(System.Logger.Level.ERROR, what, fault);
    }
  }
}
