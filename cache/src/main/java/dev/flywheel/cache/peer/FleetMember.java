package dev.flywheel.cache.peer;

/** A cache as its link to a fleet sees it. Nothing that comes in here is published again. */
public interface FleetMember {
  /** From now on the cache tells these peers of its writes. */
  void join(Peers peers);

  /** Applies a peer's notice. */
  void receive(Notice notice);

  /** Notices were lost: any entry and any schema may be stale. */
  void missedNotices();

  /**
   * Invalidates a scope, and keeps it uncertain until the result is run, once.
   *
   * @param scope a {@link Notice#table}, or the id of {@link Scope#EVERYTHING}
   */
  Runnable holdUncertain(long scope);
}
