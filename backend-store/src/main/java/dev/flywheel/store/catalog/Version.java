package dev.flywheel.store.catalog;

/** When and where something was last written in a global table. The greater of two wins. */
public record Version(long stamp, String region) implements Comparable<Version> {
  /** That of an item which has not been written since its table became global. */
  public static final Version FIRST = new Version(0, "");

  /** For a write that replaces this one. It wins even if this region's clock is behind. */
  public Version next(long now, String writer) {
    return new Version(Math.max(now, stamp + 1), writer);
  }

  public boolean beats(Version other) {
    return compareTo(other) > 0;
  }

  @Override
  public int compareTo(Version other) {
    return stamp != other.stamp ? Long.compare(stamp, other.stamp) : region.compareTo(other.region);
  }
}
