package dev.flywheel.cache.range;

import static java.util.Objects.requireNonNull;

import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.paging.PageSource;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.value.Item;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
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
  /**
   * A client's query.
   *
   * @param lagNanos how long the index may lack a write
   * @param seesOutsideWrites whether to lay over the page what only the stream has reported
   */
  record Reader(long startedAt, long maxAge, long lagNanos, boolean seesOutsideWrites) {}

  /** A row that a lagging index must show before the order of a page is known. */
  public static final class AwaitedRow {
    private final Item key;
    private final RowChange change;

    private AwaitedRow(PageSource source, RowChange change) {
      this.key = requireNonNull(change.row()).decode(source::isKey);
      this.change = change;
    }

    public EntryKey item() {
      return change.item();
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
        takeAsShown(now);
      }
      return arrived;
    }

    /** Ends the wait for this row, for every reader. */
    public void takeAsShown(long now) {
      change.arrival().shownBy(change.places().get(0), now);
    }
  }

  /** Gathers the changes that leave the order of the page's tied rows open. */
  private static final class Disturbances implements CollectionSet.Ties {
    final List<RowChange> changes = new ArrayList<>();
    private final Set<ByteBuffer> sortKeys = new HashSet<>();
    private final RangeFill fill;
    private final Reader reader;

    Disturbances(RangeFill fill, Reader reader) {
      this.fill = fill;
      this.reader = reader;
    }

    @Override
    public boolean wasShown(RowChange change, boolean allRead) {
      // The reader need not see a write that came after it began, and must not wait for one.
      return fill.shows(change, allRead)
          || change.arrival().at - reader.startedAt > 0
          || fill.startedAt - reader.startedAt > reader.lagNanos;
    }

    @Override
    public void disturbed(RowChange change, byte[] sortKey) {
      changes.add(change);
      sortKeys.add(ByteBuffer.wrap(sortKey));
    }

    @Override
    public boolean wereDisturbed(byte[] sortKey) {
      return sortKeys.contains(ByteBuffer.wrap(sortKey));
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
      Reader reader,
      long now) {
    long maxAge = reader.maxAge;
    RangeFill fill = filled.fill;
    List<RowChange> overlay =
        filled.overlay.stream()
            .filter(change -> reader.seesOutsideWrites || !change.fromStream())
            .map(change -> reader.lagNanos > 0 ? change.withoutOutsideMoves() : change)
            .map(change -> asKnownTo(change, read.get(change.item()), keys, now, maxAge))
            .toList();
    Disturbances ties = new Disturbances(fill, reader);
    CollectionSet set =
        new CollectionSet(keys.hasTies(), fill.target.generation(), range -> {}, now);
    ItemCollection collection = set.open(query.partition, now);
    PageMerge.Merged merged =
        PageMerge.merge(
            collection, fill.query, requireNonNull(filled.page), fill.lifetime, overlay, ties, now);
    walk = Walk.ofDraft(collection, merged, query);
    if (walk != null) {
      set.unplaced.check(query.partition, walk, now, maxAge);
      holes.addAll(walk.holes());
      return;
    }
    Map<EntryKey, ItemBytes> shown = new HashMap<>();
    filled.forEachRow(shown::put);
    for (RowChange change : ties.changes) {
      if (change.certainty() != Certainty.KNOWN) {
        holes.add(change.item());
        continue;
      }
      AwaitedRow row = new AwaitedRow(keys.source(), change);
      ItemBytes inPage = shown.get(change.item());
      if (inPage == null || !row.accept(inPage, now)) {
        awaited.add(row);
      }
    }
    awaited.sort(Comparator.comparingLong(row -> now - row.change.arrival().at));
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
   * With neither a page nor holes, another fill is needed. It must wait for these rows, which come
   * newest first, or, if there are none, read further: the index still had rows that have left.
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
