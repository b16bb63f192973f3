package dev.flywheel.cache.coherence;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.flywheel.cache.peer.Scope;
import org.jspecify.annotations.Nullable;

/** Keeps a wide scope's generation alive, and takes the next one after each invalidation. */
public final class HeldScope {
  private final Generations generations;
  private final Scope scope;
  private volatile @Nullable Generation held;

  @GuardedBy("this")
  private boolean closed;

  public HeldScope(Generations generations, Scope scope) {
    this.generations = generations;
    this.scope = scope;
  }

  /**
   * The current generation. The caller need not release it. Once closed, it may end at any time.
   */
  public Generation generation() {
    Generation generation = held;
    return generation != null && generation.isCurrent() ? generation : takeNext();
  }

  public synchronized void close() {
    closed = true;
    replace(null);
  }

  private synchronized Generation takeNext() {
    Generation next = generations.take(scope);
    if (closed) {
      generations.release(next);
    } else {
      replace(next);
    }
    return next;
  }

  private void replace(@Nullable Generation next) {
    Generation last = held;
    held = next;
    if (last != null) {
      generations.release(last);
    }
  }
}
