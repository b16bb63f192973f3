package dev.flywheel.cache.range;

import static java.util.Objects.requireNonNull;

import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.result.ItemBytes;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A read of the backend that is under way for one query's rows. Concurrent misses share it. */
public final class RangeFill {
  final RangeQuery query;
  final long startedAt;

  /** How many changes its shard had had when it started. */
  final long changesBefore;

  /** Where its page goes. If that has been invalidated, the page is not stored. */
  final CollectionSet target;

  final Lifetime lifetime;
  private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

  /** A change has come that cannot be laid over its page. Guarded by the shard's lock. */
  boolean overtaken;

  /** How a fill ended: with a page and the changes that it may lack, or else with a failure. */
  public static final class Outcome {
    private final Reply reply;
    final RangeFill fill;
    final @Nullable FilledPage page;
    final Collection<RowChange> overlay;

    Outcome(RangeFill fill, Reply reply, @Nullable FilledPage page, Collection<RowChange> overlay) {
      this.fill = fill;
      this.reply = reply;
      this.page = page;
      this.overlay = overlay;
    }

    /** The backend's reply. */
    public Reply reply() {
      return reply;
    }

    /** The page's rows, by the keys of their items. */
    public void forEachRow(BiConsumer<EntryKey, ItemBytes> action) {
      requireNonNull(page).rows().forEach(row -> action.accept(row.item(), row.bytes()));
    }

    /** How many changes must be laid over the page. */
    public int changeCount() {
      return overlay.size();
    }

    /** False if the reply is an error, or is no page that proves a range. */
    public boolean hasPage() {
      return page != null;
    }
  }

  RangeFill(RangeQuery query, long changesBefore, CollectionSet target, Lifetime lifetime) {
    this.query = query;
    this.startedAt = lifetime.bornAt();
    this.changesBefore = changesBefore;
    this.target = target;
    this.lifetime = lifetime;
  }

  public CompletableFuture<Outcome> outcome() {
    return outcome;
  }

  /** See {@link CollectionSet.Ties#wasShown}. All tied rows show for themselves what they lack. */
  boolean shows(RowChange change, boolean allRead) {
    return allRead ? change.isVisibleTo(startedAt) : change.isShownTo(startedAt);
  }

  /** Writes do not stand in the way: those made while it is under way are laid over its page. */
  boolean mayBeJoined(long now, long maxAge) {
    return !overtaken && target.isCurrent() && lifetime.suits(now, maxAge);
  }
}
