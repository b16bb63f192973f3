package dev.flywheel.proxy.fleet;

import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.proxy.fleet.Message.Absentee;
import dev.flywheel.proxy.fleet.Message.Briefing;
import dev.flywheel.proxy.fleet.Message.Flag;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;

/** Applies what the other members say, and makes up for what was missed. */
final class Inbox {
  private static final System.Logger LOG = System.getLogger(Inbox.class.getName());
  private static final Notice INVALIDATE_ALL =
      Notice.of(Notice.Kind.INVALIDATE, Scope.EVERYTHING, 0);
  private static final Notice REDEFINE_ALL = Notice.of(Notice.Kind.REDEFINE, Scope.EVERYTHING, 0);

  /** A run of gaps must not become a run of DescribeTable calls. */
  private static final Duration REDESCRIBE = Duration.ofSeconds(1);

  private static final Duration COMPLAIN = Duration.ofMinutes(1);

  private final FleetMember cache;
  private final Roster roster;
  private final Marks marks;
  private final Switches switches;
  private final FleetStats stats;
  private boolean serving;
  private boolean schemasInDoubt;
  private long redescribeAt;
  private long complainAt;

  Inbox(
      FleetMember cache,
      Roster roster,
      Marks marks,
      Switches switches,
      FleetStats stats,
      long now) {
    this.cache = cache;
    this.roster = roster;
    this.marks = marks;
    this.switches = switches;
    this.stats = stats;
    redescribeAt = now;
    complainAt = now;
  }

  /** Until now nothing was cached, so nothing missed could matter. */
  void beginServing() {
    serving = true;
  }

  /** The message is known to have reached the server at about {@code heardAt}, or later. */
  void accept(Message message, long heardAt, long now) {
    long sender = message.sender();
    if (roster.hasDeparted(sender)) {
      return;
    }
    Peer peer = roster.peer(sender, now);
    if (message.number() <= peer.lastNumber) {
      return; // From a connection that the sender gave up. A later message has repeated it.
    }
    if (message.after() > peer.lastNumber) {
      peer.briefed = false;
      peer.status = null;
      gap(now);
    }
    peer.lastNumber = message.number();
    peer.missedNanos = 0;
    apply(message.notices(), sender, now);
    if (message.status() != null) {
      peer.status = message.status();
    }
    if (message.briefing() != null) {
      learn(message.briefing(), peer, now);
    }
    if (message.is(Flag.LEAVING)) {
      roster.depart(sender, now);
    } else if (!message.is(Flag.HELLO)) {
      roster.heard(sender, heardAt);
    } else if (peer.isSilent()) {
      peer.fallSilent(); // It cannot hear, perhaps, but it may have named more tables.
    }
  }

  void unreadable(long now) {
    if (now - complainAt >= 0) {
      complainAt = now + COMPLAIN.toNanos();
      LOG.log(
          Level.WARNING,
          "Fleet: a message is malformed or of another version. Each one empties the cache.");
    }
    roster.needBriefings();
    gap(now);
  }

  /** Drops every entry at once, and every schema as soon as that is allowed. */
  void dropAll(long now) {
    cache.receive(INVALIDATE_ALL);
    schemasInDoubt = true;
    review(now);
  }

  void review(long now) {
    if (schemasInDoubt && now - redescribeAt >= 0) {
      schemasInDoubt = false;
      redescribeAt = now + REDESCRIBE.toNanos();
      cache.missedNotices();
    }
  }

  private void gap(long now) {
    if (serving) {
      stats.gaps.increment();
      dropAll(now);
    }
  }

  private void apply(List<Notice> notices, long sender, long now) {
    for (Notice notice : notices) {
      if (notice.equals(REDEFINE_ALL)) {
        dropAll(now);
      } else {
        cache.receive(notice);
      }
    }
    marks.note(notices, sender, now);
  }

  private void learn(Briefing briefing, Peer peer, long now) {
    briefing.switches().forEach(switches::merge);
    for (long member : briefing.departed()) {
      if (roster.depart(member, now)) {
        gap(now); // We missed its last message.
      }
    }
    boolean missedMarks = !peer.briefed;
    for (Absentee absentee : briefing.absentees()) {
      missedMarks |= roster.reported(absentee, !peer.briefed, now);
    }
    // A mark kills its scope, so those who have heard it already leave it alone.
    if (missedMarks) {
      briefing.marks().forEach(cache::receive);
      marks.adopt(briefing.marks(), now);
    }
    peer.briefed = true;
  }
}
