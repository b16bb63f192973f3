package dev.flywheel.proxy.fleet.state;

import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.proxy.fleet.wire.Message;
import dev.flywheel.proxy.fleet.wire.Message.Flag;
import dev.flywheel.proxy.fleet.wire.Message.SilentMember;
import dev.flywheel.proxy.fleet.wire.Message.Snapshot;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/**
 * Applies the other members' messages. When one was missed, which is a gap, it empties the cache.
 */
public final class Receiver {
  private static final System.Logger LOG = System.getLogger(Receiver.class.getName());
  private static final Notice INVALIDATE_ALL =
      Notice.of(Notice.Kind.INVALIDATE, Scope.EVERYTHING, 0);
  private static final Notice REDEFINE_ALL = Notice.of(Notice.Kind.REDEFINE, Scope.EVERYTHING, 0);

  /**
   * Schemas are forgotten at most this often, or many gaps would cause many DescribeTable calls.
   */
  private static final Duration REDESCRIBE = Duration.ofSeconds(1);

  private static final Duration WARNING_INTERVAL = Duration.ofMinutes(1);

  private final FleetMember cache;
  private final KnownPeers knownPeers;
  private final UncertainScopes uncertain;
  private final Switches switches;
  private final LongAdder gaps;
  private boolean serving;
  private boolean schemasMayBeStale;
  private long redescribeAt;
  private long nextWarningAt;

  public Receiver(
      FleetMember cache,
      KnownPeers knownPeers,
      UncertainScopes uncertain,
      Switches switches,
      LongAdder gaps,
      long now) {
    this.cache = cache;
    this.knownPeers = knownPeers;
    this.uncertain = uncertain;
    this.switches = switches;
    this.gaps = gaps;
    redescribeAt = now;
    nextWarningAt = now;
  }

  /** Until now nothing was cached. What was written before counts as outside writes. */
  public void beginServing() {
    serving = true;
  }

  /** The message is known to have reached the server at about {@code heardAt}, or later. */
  public void accept(Message message, long heardAt, long now) {
    long sender = message.sender();
    if (knownPeers.hasDeparted(sender)) {
      return;
    }
    Peer peer = knownPeers.peer(sender, now);
    if (message.number() <= peer.lastNumber) {
      return; // From a connection that the sender gave up. A later message has repeated it.
    }
    if (message.after() > peer.lastNumber) {
      peer.snapshotCurrent = false;
      peer.status = null;
      gap(now);
    }
    peer.lastNumber = message.number();
    peer.missedNanos = 0;
    apply(message.notices(), sender, now);
    if (message.status() != null) {
      peer.status = message.status();
    }
    if (message.snapshot() != null) {
      apply(message.snapshot(), peer, now);
    }
    if (message.is(Flag.LEAVING)) {
      knownPeers.depart(sender, now);
    } else if (!message.is(Flag.HELLO)) {
      knownPeers.heard(sender, heardAt);
    } else if (peer.isSilent()) {
      peer.markSilent(); // It may still be unable to receive, and may have named more tables.
    }
  }

  public void unreadable(long now) {
    if (now - nextWarningAt >= 0) {
      nextWarningAt = now + WARNING_INTERVAL.toNanos();
      LOG.log(
          Level.WARNING,
          "Fleet: a message is malformed or of another version. Each one empties the cache.");
    }
    knownPeers.markSnapshotsStale();
    gap(now);
  }

  /** Invalidates every entry at once, and forgets every schema as soon as that is allowed. */
  public void invalidateAll(long now) {
    cache.receive(INVALIDATE_ALL);
    schemasMayBeStale = true;
    review(now);
  }

  public void review(long now) {
    if (schemasMayBeStale && now - redescribeAt >= 0) {
      schemasMayBeStale = false;
      redescribeAt = now + REDESCRIBE.toNanos();
      cache.missedNotices();
    }
  }

  private void gap(long now) {
    if (serving) {
      gaps.increment();
      invalidateAll(now);
    }
  }

  private void apply(List<Notice> notices, long sender, long now) {
    for (Notice notice : notices) {
      if (notice.equals(REDEFINE_ALL)) {
        invalidateAll(now);
      } else {
        cache.receive(notice);
      }
    }
    uncertain.note(notices, sender, now);
  }

  private void apply(Snapshot snapshot, Peer peer, long now) {
    snapshot.switches().forEach(switches::merge);
    for (long member : snapshot.departed()) {
      if (knownPeers.depart(member, now)) {
        gap(now); // We missed its last message.
      }
    }
    boolean missedNotices = !peer.snapshotCurrent;
    for (SilentMember silent : snapshot.silentMembers()) {
      missedNotices |= knownPeers.acceptReport(silent, !peer.snapshotCurrent, now);
    }
    // Applying a notice invalidates its scope, so a member that has had it does not apply it again.
    if (missedNotices) {
      snapshot.uncertain().forEach(cache::receive);
      uncertain.adopt(snapshot.uncertain(), now);
    }
    peer.snapshotCurrent = true;
  }
}
