package dev.flywheel.cache.budget;

import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.cache.stats.RemovalCause;
import org.jspecify.annotations.Nullable;

/** Something that takes room in the {@link HeapBudget}. */
public interface Resident {
  CacheKind kind();

  /** That of its item, its page or its partition. */
  long id();

  /** The heap that it takes, with its key and bookkeeping. It never changes. */
  int weight();

  /** Whether a read has hit it. */
  boolean wasHit();

  /** The query that would fill it again, if that has been kept. */
  default byte @Nullable [] query() {
    return null;
  }

  /** Why it can answer no more reads, or null if it still can. */
  @Nullable RemovalCause obsolete(long now);

  /**
   * It has left the budget. This runs under Caffeine's lock, so it must not use the budget.
   *
   * @param replaced another resident has taken its place under the same key
   * @return whether anything was lost, as opposed to being weighed again
   */
  boolean removed(boolean replaced);
}
