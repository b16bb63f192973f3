package dev.flywheel.cache.coherence;

import dev.flywheel.cache.peer.Scope;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * The current generation of each scope in use. Entries, fills and writes hold generations, and each
 * is freed with its last holder, so invalidating a scope leaves nothing behind.
 */
public final class Generations {
  /*
   * A generation ends before it leaves this map, under the map's lock for that scope. So when an
   * invalidation returns, no earlier generation of the scope is current, even if another
   * invalidation got there first.
   */
  private final ConcurrentMap<Long, Generation> current;

  public Generations() {
    this(new ConcurrentHashMap<>());
  }

  Generations(ConcurrentMap<Long, Generation> current) {
    this.current = current;
  }

  /** The scope's generation, which the caller must {@link #release}. */
  public Generation take(Scope scope) {
    // Joining a generation takes no lock, and does not touch the scopes around it. Otherwise every
    // miss and write would queue for the lock of its table, and for that of everything.
    Generation found = current.get(scope.id());
    if (found != null && isInside(found, scope.parent()) && found.retain()) {
      if (found.isCurrent()) {
        return found;
      }
      release(found);
    }
    return begin(scope);
  }

  public void release(Generation generation) {
    if (generation.release()) {
      generation.end();
      current.remove(generation.scope, generation);
      if (generation.parent != null) {
        release(generation.parent);
      }
    }
  }

  /**
   * Invalidates the scope of a generation that the caller holds. If nothing else had invalidated
   * it, returns the scope's next generation, which the caller must release too. Both happen in one
   * step, so no invalidation can fall between them unnoticed.
   */
  public @Nullable Generation renew(Generation held) {
    return current.compute(
        held.scope,
        (id, latest) -> {
          boolean undisturbed = latest == held && held.isCurrent();
          if (latest != null) {
            latest.end();
          }
          return undisturbed && (held.parent == null || held.parent.retain())
              ? new Generation(id, held.parent)
              : null;
        });
  }

  public void invalidate(long scope) {
    current.computeIfPresent(
        scope,
        (id, generation) -> {
          generation.end();
          return null;
        });
  }

  public int size() {
    return current.size();
  }

  private Generation begin(Scope scope) {
    Generation parent = scope.parent() == null ? null : take(scope.parent());
    Generation fresh = new Generation(scope.id(), parent);
    Generation taken =
        current.compute(
            scope.id(),
            (id, other) -> {
              if (other != null) {
                if (other.parent == parent && other.retain()) {
                  return other;
                }
                // If our parent has ended meanwhile, the other may be the newer. Ending it costs a
                // miss at worst.
                other.end();
              }
              return fresh;
            });
    if (taken != fresh && parent != null) {
      release(parent); // The shared generation holds its parent already.
    }
    return taken;
  }

  /** False only if two scopes' ids collide. */
  private static boolean isInside(Generation generation, @Nullable Scope parent) {
    return parent == null || (generation.parent != null && generation.parent.scope == parent.id());
  }
}
