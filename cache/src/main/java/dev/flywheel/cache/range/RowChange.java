package dev.flywheel.cache.range;

import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.result.ItemBytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Change} as one table or index sees it.
 *
 * @param row the item's row, unless it has none here or is {@link Certainty#UNKNOWN}
 * @param places where the row is or, if it is unknown, where the item may have gone
 * @param fromStream whether only the stream has reported it
 * @param knownAt when the request that tells of it started
 * @param visibleAt by when every read of the backend shows it
 */
record RowChange(
    EntryKey item,
    Certainty certainty,
    @Nullable ItemBytes row,
    List<Place> places,
    Arrivals arrivals,
    boolean fromStream,
    long knownAt,
    long visibleAt) {

  /** An item that keeps changing must not gather places without end. */
  private static final int MAX_PLACES = 8;

  /** The item has changed, and may have gone to these places. */
  static RowChange unknown(EntryKey item, List<Place> places, long now, long lagNanos) {
    Arrival arrival =
        new Arrival(
            now, now + lagNanos, places.isEmpty() ? Arrival.Kind.STAYED : Arrival.Kind.MOVED);
    return new RowChange(
        item,
        Certainty.UNKNOWN,
        null,
        places,
        Arrivals.of(arrival, false),
        false,
        now,
        now + lagNanos);
  }

  Arrival arrival() {
    return arrivals.byAny();
  }

  /**
   * The same change, for a client that need not wait for a lagging index to show outside writes.
   */
  RowChange withoutOutsideMoves() {
    Arrivals own = Arrivals.of(arrivals.byProxy(), false);
    return new RowChange(item, certainty, row, places, own, fromStream, knownAt, visibleAt);
  }

  /** Whether the slot holds just what this change says. */
  boolean agreesWith(Slot slot) {
    return row != null && places.get(0).holds(slot) && ItemBytes.same(row, slot.row);
  }

  /** Whether a read that started at this time is sure to show the item wherever it has gone. */
  boolean isShownTo(long readStartedAt) {
    return places.stream().allMatch(place -> arrival().isShownTo(place, readStartedAt));
  }

  /** Whether every replica of the index showed it by then, and not just one that was asked. */
  boolean isVisibleTo(long readStartedAt) {
    return arrival().isVisibleTo(readStartedAt);
  }

  /** The same change, known less well. */
  RowChange downTo(Certainty less) {
    ItemBytes kept = less == Certainty.UNKNOWN ? null : row;
    return new RowChange(item, less, kept, places, arrivals, fromStream, knownAt, visibleAt);
  }

  /** This change, once a read has shown how the item is now. */
  RowChange resolvedBy(RowChange read) {
    return new RowChange(
        item,
        Certainty.KNOWN,
        read.row,
        read.places,
        arrivals,
        fromStream,
        read.knownAt,
        visibleAt);
  }

  /** One change that stands for this and an earlier one, neither of which a fill need show. */
  RowChange after(RowChange earlier) {
    boolean same =
        certainty != Certainty.UNKNOWN
            && earlier.certainty != Certainty.UNKNOWN
            && ItemBytes.same(row, earlier.row);
    if (same && certainty == Certainty.LIKELY) {
      // The earlier write may not have landed, so the index has its full time for this one.
      return fromStream
          ? earlier
          : new RowChange(
              item,
              earlier.certainty,
              row,
              places,
              arrivalsAfter(earlier, false),
              false,
              earlier.knownAt,
              visibleAt);
    }
    // A stream's records come in order. Otherwise the earlier change may be the one that lasted.
    boolean supersedes =
        certainty == Certainty.KNOWN
            || (certainty == Certainty.LIKELY
                && earlier.certainty == Certainty.LIKELY
                && fromStream
                && earlier.fromStream);
    if (supersedes) {
      return new RowChange(
          item,
          certainty,
          row,
          places,
          arrivalsAfter(earlier, true),
          fromStream,
          knownAt,
          visibleAt);
    }
    List<Place> all = new ArrayList<>(earlier.places);
    places.stream().filter(place -> !earlier.mayBeAt(place)).forEach(all::add);
    all = all.size() > MAX_PLACES ? List.of(Place.ANYWHERE) : all;
    return new RowChange(
        item,
        Certainty.UNKNOWN,
        null,
        all,
        arrivalsAfter(earlier, false),
        fromStream && earlier.fromStream,
        knownAt,
        visibleAt);
  }

  /** The heap that it takes while it is remembered. */
  int weight() {
    int weight = 200 + item.heapBytes() + (row == null ? 0 : row.heapBytes());
    for (Place place : places) {
      weight += 200 + place.weight();
    }
    return weight;
  }

  private boolean mayBeAt(Place place) {
    return places.stream().anyMatch(own -> own.includes(place));
  }

  private Arrivals arrivalsAfter(RowChange earlier, boolean supersedes) {
    boolean mayHaveStayed = !supersedes || places.stream().anyMatch(earlier::mayBeAt);
    return earlier.arrivals.followedBy(arrival(), fromStream, mayHaveStayed);
  }
}
