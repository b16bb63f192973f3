package dev.flywheel.cache.stats;

import java.util.List;

/**
 * The hit rates that other settings would have given to the recent reads.
 *
 * @param bySize for multiples of the cache's size
 * @param byLifetime for multiples of every lifetime
 * @param sampledLookUps how many look-ups it rests on
 */
public record Forecast(List<Point> bySize, List<Point> byLifetime, long sampledLookUps) {
  /** The factor 1 has the hit rate that was measured. */
  public record Point(double factor, double hitRate) {}
}
