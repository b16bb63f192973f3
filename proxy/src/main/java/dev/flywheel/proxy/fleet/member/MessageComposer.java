package dev.flywheel.proxy.fleet.member;

import dev.flywheel.proxy.fleet.state.KnownPeers;
import dev.flywheel.proxy.fleet.state.Switches;
import dev.flywheel.proxy.fleet.state.UncertainScopes;
import dev.flywheel.proxy.fleet.wire.Message;
import dev.flywheel.proxy.fleet.wire.Message.Flag;
import dev.flywheel.proxy.fleet.wire.Message.Snapshot;
import dev.flywheel.proxy.fleet.wire.Message.Status;
import dev.flywheel.proxy.fleet.wire.Timing;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Composes and numbers this member's messages, of which one is under way at a time.
 *
 * <p>The next goes only when the last has come back. So a slow server leads to larger batches, and
 * never to a queue of old messages that would make a lagging member seem up to date.
 */
final class MessageComposer {
  /** A message, when it was sent, and the batch of notices in it. */
  record Sent(Message message, long at, Outbox.Batch batch) {}

  private final long self;
  private final Outbox outbox;
  private final KnownPeers knownPeers;
  private final UncertainScopes uncertain;
  private final Switches switches;
  private final Supplier<Status> status;

  private @Nullable Sent underWay;
  private long number;
  private long lastEchoed;
  private long heartbeatAt;
  private boolean helloEchoed;
  private boolean statusDue;
  private boolean snapshotDue;

  MessageComposer(
      long self,
      Outbox outbox,
      KnownPeers knownPeers,
      UncertainScopes uncertain,
      Switches switches,
      Supplier<Status> status) {
    this.self = self;
    this.outbox = outbox;
    this.knownPeers = knownPeers;
    this.uncertain = uncertain;
    this.switches = switches;
    this.status = status;
  }

  void includeStatus() {
    statusDue = true;
  }

  void includeSnapshot() {
    snapshotDue = true;
  }

  /** Whether there is something to send, and nothing under way. */
  boolean isReady(long now, boolean leaving) {
    return underWay == null && (carriesStatus(now, leaving) || !outbox.isEmpty());
  }

  /** The message to send now, which is under way from here on. */
  Message next(long now, boolean leaving) {
    boolean withSnapshot = carriesSnapshot(leaving);
    boolean withStatus = carriesStatus(now, leaving);
    Set<Flag> flags = EnumSet.noneOf(Flag.class);
    if (!helloEchoed) {
      flags.add(Flag.HELLO);
    }
    if (leaving) {
      flags.add(Flag.LEAVING);
    } else if (!helloEchoed || (withStatus && knownPeers.needsSnapshot())) {
      flags.add(Flag.NEEDS_SNAPSHOT);
    }
    if (withStatus) {
      // Any status is a heartbeat. The next is due half a tick early, so as not to miss its tick.
      heartbeatAt = now + Timing.HEARTBEAT.toNanos() - Timing.TICK.toNanos() / 2;
      uncertain.sweep(now);
    }
    // After a hello, peers still count us as silent. Send a status at once, so that they stop.
    statusDue = !helloEchoed;
    snapshotDue = false;
    Outbox.Batch batch = outbox.take();
    uncertain.note(batch.notices(), self, now);
    Message message =
        new Message(
            self,
            ++number,
            lastEchoed,
            flags,
            batch.notices(),
            withStatus ? status.get() : null,
            withSnapshot ? snapshot(now) : null);
    underWay = new Sent(message, now, batch);
    return message;
  }

  /** A message of ours has come back. Null if it is not the one under way. */
  @Nullable Sent echoed(Message message) {
    Sent sent = underWay;
    if (sent == null || sent.message().number() != message.number()) {
      return null;
    }
    underWay = null;
    helloEchoed = true;
    lastEchoed = message.number();
    return sent;
  }

  void linkLost() {
    if (underWay != null) {
      outbox.restore(underWay.batch());
    }
    underWay = null;
    helloEchoed = false;
  }

  private boolean carriesSnapshot(boolean leaving) {
    return snapshotDue || !helloEchoed || leaving;
  }

  private boolean carriesStatus(long now, boolean leaving) {
    return carriesSnapshot(leaving) || statusDue || now - heartbeatAt >= 0;
  }

  private Snapshot snapshot(long now) {
    return new Snapshot(
        uncertain.forSnapshot(knownPeers::isPresent, now),
        switches.all(),
        knownPeers.silentMembers(),
        knownPeers.departed());
  }
}
