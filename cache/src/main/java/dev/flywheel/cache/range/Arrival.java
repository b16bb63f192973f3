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
  private final long visibleAt;
  private volatile @Nullable Sighting sighting;

  /** The index is trusted to show it once the change is visible. */
  Arrival(long at, long visibleAt, Kind kind) {
    this.at = at;
    this.visibleAt = visibleAt;
    this.kind = kind;
  }

  boolean moved() {
    return kind != Kind.STAYED;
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
