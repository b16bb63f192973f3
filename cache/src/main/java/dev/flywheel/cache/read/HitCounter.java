package dev.flywheel.cache.read;

import dev.flywheel.cache.observe.HitPart;

/** Counts the look-ups that hit. */
final class HitCounter {
  private HitCounter() {}

  /**
   * Counts one. Returns whether it should be refreshed ahead of its expiry, which is then counted
   * too.
   */
  static boolean count(HitPart part, long now, ReadServices cache) {
    part.table().stats().hit(part.kind(), part.halfUnits());
    part.evidence().used(now, part.halfUnits());
    if (part.item() != null) {
      cache.hotKeys().sample(part.item());
    }
    boolean refresh =
        part.evidence().lifetime().isRefreshDue(now) && part.evidence().wantsRefresh();
    if (refresh) {
      cache.stats().refreshes.increment();
    }
    return refresh;
  }
}
