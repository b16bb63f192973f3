package dev.flywheel.cache.coherence;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** The time between two invalidations of a scope. See {@link Generations}. */
public final class Generation {
  private static final AtomicIntegerFieldUpdater<Generation> HOLDERS =
      AtomicIntegerFieldUpdater.newUpdater(Generation.class, "holders");

  final long scope;
  final @Nullable Generation parent;
  private volatile boolean ended;

  @SuppressWarnings("UnusedVariable") // Read through HOLDERS.
  private volatile int holders = 1;

  Generation(long scope, @Nullable Generation parent) {
    this.scope = scope;
    this.parent = parent;
  }

  /** Whether neither its scope nor any around it has been invalidated since it began. */
  public boolean isCurrent() {
    for (Generation around = this; around != null; around = around.parent) {
      if (around.ended) {
        return false;
      }
    }
    return true;
  }

  /** Adds a holder, unless the last one has already let go. */
  public boolean retain() {
    return HOLDERS.getAndUpdate(this, count -> count == 0 ? 0 : count + 1) != 0;
  }

  /** Removes a holder, and says whether it was the last. */
  boolean release() {
    return HOLDERS.decrementAndGet(this) == 0;
  }

  void end() {
    ended = true;
  }
}
