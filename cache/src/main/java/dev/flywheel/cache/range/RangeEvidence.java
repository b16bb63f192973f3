package dev.flywheel.cache.range;

import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.item.Evidence;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The ranges that a walk went through, as they were then. */
final class RangeEvidence implements Evidence {
  /** Hits on two threads should not keep writing to one field. */
  private static final long USE_PRECISION_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final RangeShard shard;
  private final ItemCollection collection;
  private final List<Range> ranges;
  private final int setVersion;
  private final int collectionVersion;
  private Lifetime lifetime;

  /** Call this under the shard's lock. */
  RangeEvidence(
      RangeShard shard, ItemCollection collection, List<Range> ranges, Lifetime lifetime) {
    this.shard = shard;
    this.collection = collection;
    this.ranges = ranges;
    this.lifetime = lifetime;
    setVersion = collection.owner().version();
    collectionVersion = collection.version();
  }

  /** Call this before it is shared. */
  void shorten(Lifetime shorter) {
    lifetime = shorter;
  }

  @Override
  public Lifetime lifetime() {
    return lifetime;
  }

  @Override
  public boolean isCurrent() {
    CollectionSet set = collection.owner();
    return collection.version() == collectionVersion
        && set.version() == setVersion
        && set.isCurrent();
  }

  @Override
  public void used(long now, int halfUnitsSaved) {
    for (int i = 0; i < ranges.size(); i++) {
      Range range = ranges.get(i);
      shard.cache().heap().touch(range, range);
    }
    if (now - collection.owner().usedAt > USE_PRECISION_NANOS
        || now - collection.usedAt > USE_PRECISION_NANOS) {
      collection.usedAt = now;
      collection.wasHit = true;
      collection.owner().usedAt = now;
    }
    shard.cache().savings().add(halfUnitsSaved);
  }

  @Override
  public boolean wantsRefresh() {
    Range first = ranges.get(0);
    for (Range range : ranges) {
      first = range.lifetime().expiresAt() - first.lifetime().expiresAt() < 0 ? range : first;
    }
    return first.lateHits < Lifetime.HOT_HITS && ++first.lateHits == Lifetime.HOT_HITS;
  }

  @Override
  public boolean mayDiffer(long now) {
    return ranges.stream().anyMatch(range -> range.unseen.rows() > 0)
        || collection.aheadUntil - now > 0
        || lifetime.isBrief()
        || shard.cache().mayLag(collection.partition, now);
  }

  @Override
  public void discard() {
    ranges.forEach(shard::discard);
    shard.weigh();
  }
}
