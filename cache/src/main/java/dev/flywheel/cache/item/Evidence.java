package dev.flywheel.cache.item;

import dev.flywheel.cache.coherence.Lifetime;

/**
 * What an answer from the cache rests on: an entry, or some ranges of a collection. It can be kept
 * without keeping their data.
 */
public interface Evidence {
  Lifetime lifetime();

  /** Whether nothing that it rests on has changed or been invalidated. */
  boolean isCurrent();

  /** Counts a hit, for eviction and for what it has saved. */
  void used(long now, int halfUnitsSaved);

  /** Counts a hit whose refresh is due, and says, once, that the data is hot enough to refresh. */
  boolean wantsRefresh();

  /** Whether the backend may rightly answer otherwise just now, as a lagging index does. */
  boolean mayDiffer(long now);

  /** Removes the data, which has turned out to be wrong. */
  void discard();
}
