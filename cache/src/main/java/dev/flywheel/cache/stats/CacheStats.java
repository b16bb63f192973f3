package dev.flywheel.cache.stats;

import dev.flywheel.cache.settings.CacheKind;
import java.util.concurrent.atomic.LongAdder;

/** The counts that concern the cache as a whole. {@link TableStats} has the rest. */
public final class CacheStats {
  public final Counts<BypassReason> bypasses = new Counts<>(BypassReason.class);
  public final Counts<HitPath> hitRequests = new Counts<>(HitPath.class);
  public final Counts<RemovalCause> removals = new Counts<>(RemovalCause.class);

  /** The entries and ranges held now, some of which may be obsolete and awaiting the sweep. */
  public final Counts<CacheKind> entries = new Counts<>(CacheKind.class);

  /** The heap that those entries take, with their bookkeeping. */
  public final Counts<CacheKind> bytes = new Counts<>(CacheKind.class);

  /** Misses that waited for another request's fill instead of sending their own. */
  public final LongAdder sharedFills = new LongAdder();

  /** Fills sent ahead of a hot entry's expiry. */
  public final LongAdder refreshes = new LongAdder();
}
