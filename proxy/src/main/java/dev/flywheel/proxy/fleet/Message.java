package dev.flywheel.proxy.fleet;

import dev.flywheel.cache.peer.Notice;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one member says to all. Tables, streams and scopes are given by their hashes.
 *
 * @param number one more than that of the sender's previous message
 * @param after the sender's last message that came back to it. This one repeats the notices of any
 *     since, so whoever has heard that one has missed nothing.
 * @param status in every heartbeat, and whenever it changes
 */
record Message(
    long sender,
    long number,
    long after,
    Set<Flag> flags,
    List<Notice> notices,
    @Nullable Status status,
    @Nullable Briefing briefing) {

  /** Their order is part of the format. */
  enum Flag {
    /** The first on a connection, which the sender cannot yet know to work. */
    HELLO,
    /** The sender needs a briefing. */
    ASKING,
    /** The sender's last: all of its writes have been published. */
    LEAVING
  }

  /**
   * What the sender does for now.
   *
   * @param writes the tables that it writes
   * @param bids the streams whose lease it asks for
   * @param leases the streams that it follows
   * @param positions how far it had read the streams that it has just given up
   */
  record Status(Set<Long> writes, Set<Long> bids, Set<Long> leases, Map<Long, String> positions) {}

  /**
   * What still matters of the past, for a member that missed it.
   *
   * @param marks the scopes that are unsettled, each with the time that it has left
   * @param departed the members that have left cleanly of late
   */
  record Briefing(
      List<Notice> marks, List<Switch> switches, List<Absentee> absentees, Set<Long> departed) {}

  /** The last setting of an off switch. */
  record Switch(long scope, long version, boolean off) {}

  /** A member that has fallen silent, and is still remembered. */
  record Absentee(long member, long silentMillis, Set<Long> writes) {}

  boolean is(Flag flag) {
    return flags.contains(flag);
  }
}
