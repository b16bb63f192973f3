package dev.flywheel.cache.schema;

import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.protocol.CacheControl;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** How long past their expiry one table's answers may stand in for a backend that fails. */
public final class StaleIfError {
  private static final long LONGEST_ASKED = TimeUnit.DAYS.toNanos(1);

  private volatile long set;

  // Racy: a lost update is made again by that client's next miss.
  private volatile long longestAsked;

  void set(Duration window) {
    set = window.toNanos();
  }

  /**
   * The window for one read, or zero. A client that bounds an answer's age gets only what it asks
   * for itself. Once any client has asked, the table's answers are kept that long.
   */
  public long admit(CacheControl control) {
    if (control.staleIfErrorNanos() == CacheControl.UNSAID) {
      return control.maxAgeNanos() == CacheControl.ANY_AGE ? set : 0;
    }
    long asked = Math.min(control.staleIfErrorNanos(), LONGEST_ASKED);
    if (asked > longestAsked) {
      longestAsked = asked;
    }
    return asked;
  }

  /** The lifetimes of the answers that this read takes in place of a failure. */
  public Predicate<Lifetime> accepted(CacheControl control, long now) {
    long window = admit(control);
    return lifetime ->
        window > 0 && lifetime.isKept(now) && lifetime.suits(now - window, control.maxAgeNanos());
  }

  /** How long answers must be kept to serve every reader. */
  public long keptNanos() {
    return Math.max(set, longestAsked);
  }
}
