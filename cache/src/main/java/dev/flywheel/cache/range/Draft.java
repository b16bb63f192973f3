package dev.flywheel.cache.range;

import static java.util.Objects.requireNonNull;

import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.paging.PageSource;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.value.Item;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One reader's own copy of a filled page, with recent changes laid over it. The reader is answered
 * from this, and so does not depend on what the shared cache has kept, or on later writes.
 */
public final class Draft {
  /** A row that a lagging index must show before the order of a page is known. */
  public static final class AwaitedRow {
    private final Item key;
    private final RowChange change;

    private AwaitedRow(PageSource source, RowChange change) {
      this.key = requireNonNull(change.row()).decode(source::isKey);
      this.change = change;
    }

    /** Its key in the index and in the table. */
    public Item key() {
      return key;
    }

    /** Takes the row that the index has just shown in its place, and says if that ends the wait. */
    public boolean accept(ItemBytes shown, long now) {
      boolean arrived =
          change.arrival().kind == Arrival.Kind.MOVED_AGAIN
              ? ItemBytes.same(shown, change.row())
              : shown.decode(key.attributes()::containsKey).equals(key);
      if (arrived) {
        change.arrival().shownBy(change.places().get(0), now);
      }
      return arrived;
    }
  }

  private final @Nullable Walk walk;
  private final Set<EntryKey> holes = new LinkedHashSet<>();
  private final List<AwaitedRow> awaited = new ArrayList<>();

  /**
   * Makes the copy and walks it.
   *
   * @param read the items that this reader has read for earlier holes
   */
  Draft(
      RowKeys keys,
      RangeQuery query,
      RangeFill.Outcome filled,
      Map<EntryKey, Entry> read,
      long readerStartedAt,
      long maxAge,
      long now) {
    RangeFill fill = filled.fill;
    List<RowChange> overlay =
        filled.overlay.stream()
            .map(change -> asKnownTo(change, read.get(change.item()), keys, now, maxAge))
            .toList();
    List<RowChange> disturbing = new ArrayList<>();
    CollectionSet.Ties ties =
        new CollectionSet.Ties() {
          @Override
          public boolean wasShown(RowChange change) {
            // The reader need not see a write that came after it began, and must not wait for one.
            return change.isShownTo(fill.startedAt) || change.arrival().at - readerStartedAt > 0;
          }

          @Override
          public void disturbed(RowChange change) {
            disturbing.add(change);
          }
        };
    CollectionSet set =
        new CollectionSet(keys.hasTies(), fill.target.generation(), range -> {}, now);
    ItemCollection collection = set.open(query.partition, now);
    PageMerge.Merged merged =
        PageMerge.merge(
            collection, fill.query, requireNonNull(filled.page), fill.lifetime, overlay, ties, now);
    walk = Walk.over(collection, merged.keys(), query, merged.longPage(), range -> true);
    if (walk != null) {
      set.unplaced.check(query.partition, walk, now, maxAge);
      holes.addAll(walk.holes());
      return;
    }
    for (RowChange change : disturbing) {
      if (change.certainty() == Certainty.KNOWN) {
        awaited.add(new AwaitedRow(keys.source(), change));
      } else {
        holes.add(change.item());
      }
    }
  }

  /** The page, once nothing more needs to be read. */
  public @Nullable Walk page() {
    return holes.isEmpty() ? walk : null;
  }

  /** The items to read before making another draft of the same fill. */
  public Set<EntryKey> holes() {
    return holes;
  }

  /**
   * With neither a page nor holes, another fill is needed. It must wait for these rows or, if there
   * are none, read further: the index still had rows that have left.
   */
  public List<AwaitedRow> awaited() {
    return awaited;
  }

  private static RowChange asKnownTo(
      RowChange change, @Nullable Entry read, RowKeys keys, long now, long maxAge) {
    boolean known = change.certainty() == Certainty.KNOWN;
    if (known && Math.max(now - change.knownAt(), 0) < maxAge) {
      return change;
    }
    if (read != null) {
      return change.resolvedBy(keys.rowChange(read, now));
    }
    return known ? change.downTo(Certainty.LIKELY) : change;
  }
}
