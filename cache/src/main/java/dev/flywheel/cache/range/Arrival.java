package dev.flywheel.cache.range;

import org.jspecify.annotations.Nullable;

/**
 * When a changed item came to its place in an index, and when the index showed it there. Until it
 * does, a page that lacks the item does not prove that it lies on another page.
 */
final class Arrival {
  /** How the item came to be where it is. */
  enum Kind {
    /** The change left its key alone, so it was in its place before. */
    STAYED,
    MOVED,
    /**
     * It was elsewhere just before, so the index may show it here from before that, and then not.
     */
    MOVED_AGAIN
  }

  private record Sighting(Place place, long at) {}

  final long at;
  final Kind kind;
  private volatile long visibleAt;
  private volatile @Nullable Sighting sighting;

  // Guarded by the shard's lock.
  private @Nullable Place onlyPlace;
  private boolean landed;

  /** For a change that does not show the row. The index is trusted once the change is visible. */
  Arrival(long at, long visibleAt, Kind kind) {
    this(at, visibleAt, kind, null, false);
  }

  /**
   * For any change.
   *
   * @param place of the row, if the change shows it
   * @param landed false if the write may have had no effect
   */
  Arrival(long at, long visibleAt, Kind kind, @Nullable Place place, boolean landed) {
    this.at = at;
    this.visibleAt = visibleAt;
    this.kind = kind;
    this.onlyPlace = place;
    this.landed = landed;
  }

  /** One that no read has to wait for. */
  static Arrival longAgo(long now) {
    return new Arrival(now, now - Long.MAX_VALUE / 2, Kind.STAYED);
  }

  boolean moved() {
    return kind != Kind.STAYED;
  }

  /**
   * The arrival that stands for this and the next change's. An item that is written again and again
   * in one place has arrived only once.
   *
   * @param mayHaveStayed whether the item may still be where this one brought it
   */
  Arrival followedBy(Arrival next, boolean mayHaveStayed) {
    if (!staysWith(next) && next.moved()) {
      long since = moved() && mayHaveStayed ? at : next.at;
      return new Arrival(since, next.visibleAt, Kind.MOVED_AGAIN, next.onlyPlace, next.landed);
    }
    if (moved() && next.moved() && !landed) {
      visibleAt = next.visibleAt; // It may be the next write that brings it there.
      landed = next.landed;
    }
    return moved() ? this : next;
  }

  /** Notes another change, and says whether every change so far has shown the item in one place. */
  boolean staysWith(Arrival next) {
    if (onlyPlace != null && (next.onlyPlace == null || !onlyPlace.includes(next.onlyPlace))) {
      onlyPlace = null;
    }
    return onlyPlace != null;
  }

  /** A read that had ended by this time found it at the place. */
  void shownBy(Place place, long time) {
    if (!isShownTo(place, time)) {
      sighting = new Sighting(place, time);
    }
  }

  boolean isVisibleTo(long readStartedAt) {
    return readStartedAt - visibleAt > 0;
  }

  boolean isShownTo(Place place, long readStartedAt) {
    Sighting seen = sighting;
    return isVisibleTo(readStartedAt)
        || (seen != null && readStartedAt - seen.at >= 0 && seen.place.includes(place));
  }
}
