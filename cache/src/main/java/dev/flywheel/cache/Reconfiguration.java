package dev.flywheel.cache;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.item.Entries;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.schema.Tables;
import dev.flywheel.cache.settings.CacheSettings;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongSupplier;

/** Applies new lifetimes to a running cache, and to what it holds already. */
final class Reconfiguration {
  private final Tables tables;
  private final Entries entries;
  private final Coherence coherence;
  private final LongSupplier clock;

  /** The tables whose lifetimes were cut, while fills that began before that may still end. */
  @GuardedBy("this")
  private final Set<CachedTable> shortened = new HashSet<>();

  @GuardedBy("this")
  private long fillsEndBy;

  Reconfiguration(Tables tables, Entries entries, Coherence coherence, LongSupplier clock) {
    this.tables = tables;
    this.entries = entries;
    this.coherence = coherence;
    this.clock = clock;
  }

  synchronized void apply(CacheSettings settings) {
    coherence.setBrief(settings.uncertainTtl());
    shortened.addAll(tables.reconfigure(settings));
    fillsEndBy = clock.getAsLong() + settings.deadline().plusSeconds(1).toNanos();
    shorten();
  }

  /** Goes over the cache once more when those fills have ended. */
  synchronized void finish() {
    if (!shortened.isEmpty() && clock.getAsLong() - fillsEndBy >= 0) {
      shorten();
      shortened.clear();
    }
  }

  @GuardedBy("this")
  private void shorten() {
    for (CachedTable table : shortened) {
      table.sources().forEach(source -> source.ranges().shorten());
      entries.shorten(table.schema(), table::longestLifetime);
    }
  }
}
