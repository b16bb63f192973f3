package dev.flywheel.proxy.fleet.member;

import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.proxy.fleet.link.Link;
import dev.flywheel.proxy.fleet.link.ReconnectingLink;
import dev.flywheel.proxy.fleet.state.KnownPeers;
import dev.flywheel.proxy.fleet.state.Receiver;
import dev.flywheel.proxy.fleet.state.StreamLeases;
import dev.flywheel.proxy.fleet.state.Switches;
import dev.flywheel.proxy.fleet.state.UncertainScopes;
import dev.flywheel.proxy.fleet.wire.Message;
import dev.flywheel.proxy.fleet.wire.Message.Flag;
import dev.flywheel.proxy.fleet.wire.MessageCodec;
import dev.flywheel.proxy.fleet.wire.Timing;
import dev.flywheel.proxy.follow.Timeline;
import java.io.IOException;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;

/**
 * Runs one member: it passes each message, timer and failure to the parts that need it. Owned by
 * the timeline.
 */
public final class Membership implements ReconnectingLink.Owner {
  public final long self;
  public final FleetStats stats = new FleetStats();
  public final FreshnessGuard guard;
  public final WrittenTables writtenTables;
  public final StreamLeases leases;
  public final CompletableFuture<Void> joined = new CompletableFuture<>();
  public final CompletableFuture<Void> left = new CompletableFuture<>();

  private final Timeline timeline;
  private final KnownPeers knownPeers;
  private final Switches switches;
  private final Receiver receiver;
  private final MessageComposer composer;
  private final Sender sender;
  private final ReconnectingLink link;
  private final LinkHealth health;
  private long tickedAt;

  public Membership(
      FleetMember cache,
      Link server,
      FleetSettings settings,
      Timeline timeline,
      InstantSource timeOfDay,
      RandomGenerator random) {
    this.timeline = timeline;
    self = random.nextLong();
    long now = timeline.nanos();
    UncertainScopes uncertain = new UncertainScopes(self);
    Outbox outbox = new Outbox(timeline::nanos, stats);
    guard = new FreshnessGuard(cache, timeline::nanos);
    health = new LinkHealth(guard, stats, now);
    writtenTables = new WrittenTables(settings.writes(), stats);
    knownPeers = new KnownPeers(self, cache, settings.forgetAfter());
    switches = new Switches(cache, timeOfDay);
    leases = new StreamLeases(self, knownPeers, timeline, this::statusChanged);
    receiver = new Receiver(cache, knownPeers, uncertain, switches, stats.gaps, now);
    composer =
        new MessageComposer(
            self,
            outbox,
            knownPeers,
            uncertain,
            switches,
            () -> leases.status(writtenTables.all()));
    link = new ReconnectingLink(server, timeline, random, this);
    sender = new Sender(composer, outbox, link, guard, timeline, stats);
  }

  public void join() {
    link.connect();
    tick();
  }

  public void leave() {
    sender.leave();
  }

  /** Completes the write's future once the others know of its table, or cannot be told. */
  public void announce(long table, CompletableFuture<?> write) {
    writtenTables.add(table, write);
    statusChanged();
    if (health.isDown()) {
      writtenTables.releaseWaiters();
    }
  }

  public void setSwitch(long scope, boolean off) {
    switches.set(scope, off);
    composer.includeSnapshot();
    sender.sendIfDue();
  }

  /** May be called from any thread. */
  public void publish(Notice notice) {
    sender.enqueue(notice);
  }

  private void statusChanged() {
    composer.includeStatus();
    timeline.execute(sender::sendIfDue);
  }

  private void tick() {
    if (left.isDone()) {
      return;
    }
    timeline.later(Timing.TICK, this::tick);
    long now = timeline.nanos();
    link.checkDeadline();
    boolean caughtUp = health.isReadyToComeUp(now);
    if (health.isUp() || caughtUp) {
      if (knownPeers.review(now, now - tickedAt)) {
        composer.includeSnapshot(); // It tells a member that has just joined who is silent.
      }
      leases.review(now);
    }
    tickedAt = now;
    stats.present = 1 + (health.isDown() ? 0 : knownPeers.presentCount());
    stats.silent = knownPeers.silentCount();
    if (caughtUp) {
      comeUp(now);
    }
    receiver.review(now);
    sender.sendIfDue();
  }

  private void comeUp(long now) {
    if (joined.isDone()) {
      receiver.invalidateAll(now); // Messages were lost while the link was down.
    }
    health.comeUp();
    receiver.beginServing();
    joined.complete(null);
  }

  private void echoed(MessageComposer.Sent sent, long now) {
    health.echoed(sent.at(), now);
    link.keepUntil(health.deadline());
    if (!sent.batch().notices().isEmpty()) {
      stats.propagation.record(now - sent.batch().since());
    }
    Message.Status status = sent.message().status();
    if (status != null) {
      leases.echoed(status);
      writtenTables.announced(status.writes());
    }
    if (sent.message().is(Flag.LEAVING)) {
      link.close();
      goDown();
      left.complete(null);
    }
    sender.sendIfDue();
  }

  private void fromPeer(Message message, long now) {
    receiver.accept(message, health.heardAt(now), now);
    if (message.status() != null) {
      leases.heard(message.status(), now);
    }
    if (message.is(Flag.NEEDS_SNAPSHOT)) {
      composer.includeSnapshot(); // It goes with the next message, and serves all who have asked.
    }
    // A server that a failover has made a replica passes our messages to its own clients only.
    if (message.snapshot() != null && knownPeers.isReportedSilentBy(message.snapshot())) {
      link.reconnect("other members do not hear this one", false);
    }
  }

  private void goDown() {
    health.goDown();
    composer.linkLost();
    leases.linkLost();
    knownPeers.linkLost();
    writtenTables.releaseWaiters();
  }

  @Override
  public void opened() {
    sender.sendIfDue();
  }

  @Override
  public void received(byte[] bytes) {
    long now = timeline.nanos();
    stats.messagesReceived.increment();
    stats.bytesReceived.add(bytes.length);
    Message message = MessageCodec.decode(bytes);
    if (message == null) {
      receiver.unreadable(now);
    } else if (message.sender() != self) {
      fromPeer(message, now);
    } else {
      MessageComposer.Sent sent = composer.echoed(message);
      if (sent != null) {
        echoed(sent, now);
      }
    }
  }

  @Override
  public void lost(String reason, boolean refused) {
    boolean wasUp = health.isUp();
    goDown();
    health.reportFailure(reason, wasUp);
    if (refused && !joined.isDone()) {
      link.close();
      left.complete(null);
      joined.completeExceptionally(new IOException(reason));
    }
  }
}
