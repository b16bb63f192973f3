package dev.flywheel.proxy.fleet.member;

import dev.flywheel.proxy.fleet.wire.Timing;
import java.lang.System.Logger.Level;

/**
 * Whether the link works, judged by this member's own messages coming back. The cache is trusted
 * only while it does. Owned by the timeline.
 */
final class LinkHealth {
  private static final System.Logger LOG = System.getLogger(LinkHealth.class.getName());

  private enum State {
    DOWN,
    /** Our messages come back, and we listen until every other member has had time to send one. */
    CATCHING_UP,
    UP
  }

  private final FreshnessGuard guard;
  private final FleetStats stats;
  private State state = State.DOWN;
  private boolean hasBeenUp;
  private long caughtUpAt;
  private String loggedReason = "";

  /** When our last message that has come back was sent. All sent before that have reached us. */
  private long currentAt;

  LinkHealth(FreshnessGuard guard, FleetStats stats, long now) {
    this.guard = guard;
    this.stats = stats;
    currentAt = now;
  }

  boolean isDown() {
    return state == State.DOWN;
  }

  boolean isUp() {
    return state == State.UP;
  }

  boolean isReadyToComeUp(long now) {
    return state == State.CATCHING_UP && now - caughtUpAt >= 0;
  }

  /** When the link counts as lost, unless another message comes back first. */
  long deadline() {
    return currentAt + Timing.SILENCE.toNanos();
  }

  /** When a peer's message that arrives now counts as heard. In a backlog it is older than that. */
  long heardAt(long now) {
    long latest = currentAt + Timing.HEARTBEAT.plus(Timing.TICK).toNanos();
    return now - latest < 0 ? now : latest;
  }

  void echoed(long sentAt, long now) {
    currentAt = sentAt;
    stats.roundTripNanos = now - sentAt;
    if (state == State.UP) {
      guard.trustUntil(deadline());
    } else if (state == State.DOWN) {
      state = State.CATCHING_UP;
      caughtUpAt = now + Timing.CATCH_UP.toNanos();
    }
  }

  void comeUp() {
    if (hasBeenUp) {
      LOG.log(Level.INFO, "Fleet: the link is back.");
    }
    state = State.UP;
    hasBeenUp = true;
    loggedReason = "";
    guard.trustUntil(deadline());
    stats.linkUp = true;
  }

  void goDown() {
    state = State.DOWN;
    guard.distrust();
    stats.linkUp = false;
  }

  /** Counts and logs a failure. A reason that repeats is logged once. */
  void reportFailure(String reason, boolean wasUp) {
    if (wasUp) {
      stats.linkLosses.increment();
    }
    if (hasBeenUp && !reason.equals(loggedReason)) {
      loggedReason = reason;
      LOG.log(
          Level.WARNING,
          "Fleet: the link is down ({0}). Everything is uncertain until it is back.",
          reason);
    }
  }
}
