package dev.flywheel.store;

import java.util.concurrent.atomic.AtomicReference;

/** Logs faults, but not one like the last: a failed disk would otherwise fill the log. */
final class FaultLog {
  private static final System.Logger LOG = System.getLogger(Store.class.getName());

  private final AtomicReference<String> last = new AtomicReference<>("");

  void report(String what, Throwable fault) {
    String likeness = what + fault;
    if (!likeness.equals(last.getAndSet(likeness))) {
      LOG.log(System.Logger.Level.ERROR, what, fault);
    }
  }
}
