package dev.flywheel.cache.range;

import dev.flywheel.cache.change.Image;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.result.ItemBytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Change} as one table or index sees it.
 *
 * @param row absent if the item has no row here
 * @param lifetime of the write or the read that showed the row, or null if that is not trusted
 * @param places where the row is or, if it is unknown, where the item may have gone
 * @param mustShow whether a lagging index must be made to show it, as it must a proxy's write
 * @param visibleAt by when every read of the backend shows it
 */
record RowChange(
    EntryKey item,
    Image row,
    @Nullable Lifetime lifetime,
    List<Place> places,
    boolean mustShow,
    long visibleAt) {
  /** An item that keeps changing must not gather places without end. */
  private static final int MAX_PLACES = 8;

  /** The item has changed in a way that must show, and may have gone to these places. */
  static RowChange unknown(EntryKey item, List<Place> places, long visibleAt) {
    return new RowChange(item, Image.UNKNOWN, null, places, true, visibleAt);
  }

  boolean isTrusted() {
    return lifetime != null;
  }

  /** Whether it says that the item's row is just this one. */
  boolean agreesWith(@Nullable ItemBytes held) {
    return held != null && row.is(held);
  }

  RowChange untrusted() {
    return new RowChange(item, row, null, places, mustShow, visibleAt);
  }

  /** The same change, without its row, which leaves only these places to look for the item. */
  RowChange unknownIn(List<Place> where) {
    return new RowChange(item, Image.UNKNOWN, null, where, mustShow, visibleAt);
  }

  /** This change, once a read has shown how the item is now. */
  RowChange resolvedBy(RowChange read) {
    return new RowChange(item, read.row, read.lifetime, read.places, mustShow, visibleAt);
  }

  /** One change that stands for this and an earlier one, neither of which the index need show. */
  RowChange after(RowChange earlier) {
    boolean either = mustShow || earlier.mustShow;
    if (isTrusted() || (row.known() && earlier.row.is(row.item()))) {
      Lifetime shown = isTrusted() ? lifetime : earlier.lifetime;
      return new RowChange(item, row, shown, places, either, visibleAt);
    }
    // The earlier change may be the one that lasted.
    List<Place> all = new ArrayList<>(earlier.places);
    places.stream()
        .filter(place -> earlier.places.stream().noneMatch(known -> known.includes(place)))
        .forEach(all::add);
    all = all.size() > MAX_PLACES ? List.of(Place.ANYWHERE) : all;
    return new RowChange(item, Image.UNKNOWN, null, all, either, visibleAt);
  }

  /** The heap that it takes while it is remembered. */
  int weight() {
    ItemBytes bytes = row.item();
    int weight = 220 + item.heapBytes() + (bytes == null ? 0 : bytes.heapBytes());
    for (Place place : places) {
      weight += 80 + 2 * place.weight();
    }
    return weight;
  }
}
