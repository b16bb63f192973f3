package dev.flywheel.proxy.fleet.member;

import dev.flywheel.proxy.fleet.wire.Timing;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.Set;

/**
 * Whether the link works, judged by this member's own messages coming back. The cache is trusted
 * only while it does, so a connection that is replaced in time costs nothing. Owned by the
 * timeline.
 */
final class LinkHealth {
  private static final System.Logger LOG = System.getLogger(LinkHealth.class.getName());

  private static final int MOST_REASONS = 16;

  private final FreshnessGuard guard;
  private final FleetStats stats;
  private boolean hasBeenUp;
  private boolean reported = true;

  /** Why connections have ended since the link was last up. Each node may give its own reason. */
  private final Set<String> reasons = new HashSet<>();

  /** When our last message that has come back was sent. We have heard all that was added before. */
  private long currentAt;

  LinkHealth(FreshnessGuard guard, FleetStats stats, long now) {
    this.guard = guard;
    this.stats = stats;
    currentAt = now - 2 * Timing.SILENCE.toNanos();
  }

  boolean isUp() {
    return stats.linkUp;
  }

  /** When the link counts as lost, unless another message comes back first. */
  long deadline() {
    return currentAt + Timing.SILENCE.toNanos();
  }

  boolean isCurrent(long now) {
    return now - deadline() <= 0;
  }

  void echoed(long sentAt, long now) {
    currentAt = sentAt;
    stats.roundTripNanos = now - sentAt;
  }

  /** Called at each tick while the link is current, once the silent members have been found. */
  void stayUp() {
    if (hasBeenUp && !isUp()) {
      LOG.log(Level.INFO, "Fleet: the link is back.");
    }
    hasBeenUp = true;
    reported = false;
    reasons.clear();
    guard.trustUntil(deadline());
    stats.linkUp = true;
  }

  void goDown() {
    guard.distrust();
    stats.linkUp = false;
  }

  /** Notes why a connection has ended. */
  void failed(String why) {
    if (reasons.size() < MOST_REASONS && reasons.add(why)) {
      reported = false;
    }
    stats.trouble = why;
  }

  /** Logs why the link is down. A reason that repeats is logged once. */
  void report() {
    if (!isUp() && !reported) {
      reported = true;
      LOG.log(
          Level.WARNING,
          hasBeenUp
              ? "Fleet: the link is down ({0}). Everything is uncertain until it is back."
              : "Fleet: cannot join yet ({0}). It keeps trying.",
          stats.trouble);
    }
  }
}
