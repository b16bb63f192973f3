package dev.flywheel.cache.fill;

import dev.flywheel.cache.budget.FillPolicy;
import dev.flywheel.cache.budget.Payer;
import dev.flywheel.cache.budget.SeenBefore;
import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.stats.MissReason;
import dev.flywheel.protocol.CacheControl;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Decides whether a miss is filled, and who pays, or the client's own read is sent instead. */
public final class FillChoice {
  private final Coherence coherence;
  private final SeenBefore missed;
  private final LongSupplier clock;

  public FillChoice(Coherence coherence, SeenBefore missed, LongSupplier clock) {
    this.coherence = coherence;
    this.missed = missed;
    this.clock = clock;
  }

  /**
   * Whether the scope must be read consistently, to show a recent write. Storing it is then free.
   */
  public boolean mustFill(Scope scope) {
    return coherence.replicaMayLag(scope);
  }

  /** Who pays for filling something in this scope, or null if it should be read uncached. */
  public @Nullable Payer payer(
      CachedTable table, FillPolicy policy, Scope scope, CacheControl control) {
    return mustFill(scope) ? Payer.NOBODY : payer(table, policy, List.of(scope.id()), control);
  }

  /** The same for several keys, given by their ids, of which none must be filled. */
  public @Nullable Payer payer(
      CachedTable table, FillPolicy policy, List<Long> ids, CacheControl control) {
    int again = 0;
    for (long id : ids) {
      again += missed.add(id) ? 1 : 0;
    }
    Payer payer = null;
    if (table.fillHealth().allowsFill(clock.getAsLong())) {
      // Only what was stored can stand in for a backend that fails, so that is worth its cost.
      payer =
          control.mustStore() || table.staleWindow().admit(control) > 0
              ? Payer.NOBODY
              : policy.payer(2 * again > ids.size(), ids.size());
    }
    if (payer == null) {
      ids.forEach(id -> coherence.history().note(id, MissReason.NOT_WORTH_FILLING));
    }
    return payer;
  }
}
