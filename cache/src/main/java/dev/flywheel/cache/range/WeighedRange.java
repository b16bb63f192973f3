package dev.flywheel.cache.range;

import dev.flywheel.cache.budget.Resident;
import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.cache.stats.RemovalCause;
import org.jspecify.annotations.Nullable;

/** A range as the heap budget holds it: at the weight that it had when it last changed. */
record WeighedRange(RangeShard shard, Range range, int weight) implements Resident {
  @Override
  public CacheKind kind() {
    return CacheKind.QUERY;
  }

  @Override
  public long id() {
    return range.collection.partition.id();
  }

  @Override
  public boolean wasHit() {
    return range.collection.wasHit;
  }

  @Override
  public byte @Nullable [] query() {
    return range.query;
  }

  @Override
  public @Nullable RemovalCause obsolete(long now) {
    if (!range.lifetime().isKept(now)) {
      return RemovalCause.EXPIRED;
    }
    return range.isRemoved() || !range.collection.owner().isCurrent()
        ? RemovalCause.INVALIDATED
        : null;
  }

  @Override
  public boolean removed(boolean replaced) {
    if (!replaced) {
      shard.discard(range);
    }
    return !replaced;
  }
}
