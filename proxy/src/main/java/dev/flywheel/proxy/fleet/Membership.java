package dev.flywheel.proxy.fleet;

import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.proxy.fleet.Message.Flag;
import dev.flywheel.proxy.follow.Timeline;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;

/**
 * A member's side of the protocol. Owned by the timeline.
 *
 * <p>A member hears its own messages. Since the link keeps one order, a message that comes back
 * proves that the member has been offered all that was published before it was sent. While that
 * proof is fresh the cache is trusted, and otherwise everything is unsettled.
 */
final class Membership implements Line.Owner {
  private static final System.Logger LOG = System.getLogger(Membership.class.getName());

  private enum State {
    DOWN,
    CATCHING_UP,
    UP
  }

  final long self;
  private final Timeline timeline;
  final FleetStats stats = new FleetStats();
  final Guard guard;
  private final Outbox outbox;
  final Claims claims;
  private final Roster roster;
  private final Switches switches;
  final StreamLeases leases;
  private final Inbox inbox;
  private final Speaker speaker;
  private final Line line;
  final CompletableFuture<Void> joined = new CompletableFuture<>();
  final CompletableFuture<Void> left = new CompletableFuture<>();

  private State state = State.DOWN;
  private long caughtUpAt;
  private long tickedAt;
  private boolean leaving;

  /** When the next message may go. Other threads read it, to plan one wake-up and not two. */
  private volatile long quietUntil;

  private String complaint = "";

  /** When the last message that has come back was sent. */
  private long currentAt;

  Membership(
      FleetMember cache,
      Link link,
      FleetSettings settings,
      Timeline timeline,
      InstantSource timeOfDay,
      RandomGenerator random) {
    this.timeline = timeline;
    self = random.nextLong();
    currentAt = timeline.nanos();
    quietUntil = currentAt;
    Marks marks = new Marks(self);
    guard = new Guard(cache, timeline::nanos);
    outbox = new Outbox(timeline::nanos, stats);
    claims = new Claims(settings.writes(), stats);
    roster = new Roster(self, cache, settings.forgetAfter());
    switches = new Switches(cache, timeOfDay);
    leases = new StreamLeases(self, roster, timeline, this::statusChanged);
    inbox = new Inbox(cache, roster, marks, switches, stats, currentAt);
    speaker = new Speaker(self, outbox, roster, marks, switches, () -> leases.status(claims.all()));
    line = new Line(link, timeline, random, this);
  }

  void join() {
    line.dial();
    tick();
  }

  void leave() {
    leaving = true;
    speak();
  }

  void claim(long table, CompletableFuture<?> write) {
    claims.claim(table, write);
    statusChanged();
    if (state == State.DOWN) {
      claims.letGo();
    }
  }

  void setSwitch(long scope, boolean off) {
    switches.set(scope, off);
    speaker.oweBriefing();
    speak();
  }

  /** May be called from any thread. */
  void enqueue(Notice notice) {
    if (outbox.add(notice)) {
      long wait = Math.max(Timing.LINGER.toNanos(), quietUntil - timeline.nanos());
      timeline.later(Duration.ofNanos(wait), this::speak);
    }
  }

  private void statusChanged() {
    speaker.oweStatus();
    timeline.execute(this::speak);
  }

  private void speak() {
    long now = timeline.nanos();
    boolean goodbye = leaving && guard.isIdle();
    if (!line.isOpen() || !speaker.isReady(now, goodbye)) {
      return;
    }
    if (now - quietUntil < 0) {
      timeline.later(Duration.ofNanos(quietUntil - now), this::speak);
      return;
    }
    quietUntil = now + Timing.spacingNanos(stats.present);
    byte[] bytes = Wire.encode(speaker.next(now, goodbye));
    stats.messagesSent.increment();
    stats.bytesSent.add(bytes.length);
    line.send(bytes);
  }

  private void tick() {
    if (left.isDone()) {
      return;
    }
    timeline.later(Timing.TICK, this::tick);
    long now = timeline.nanos();
    line.checkDeadline();
    boolean caughtUp = state == State.CATCHING_UP && now - caughtUpAt >= 0;
    if (state == State.UP || caughtUp) {
      if (roster.review(now, now - tickedAt)) {
        speaker.oweBriefing(); // A member that has just joined may never have heard of them.
      }
      leases.review(now);
    }
    tickedAt = now;
    stats.present = 1 + (state == State.DOWN ? 0 : roster.count(false));
    stats.silent = roster.count(true);
    if (caughtUp) {
      comeUp(now);
    }
    inbox.review(now);
    speak();
  }

  private void comeUp(long now) {
    state = State.UP;
    if (joined.isDone()) {
      inbox.dropAll(now);
      LOG.log(Level.INFO, "Fleet: the link is back.");
    }
    complaint = "";
    guard.trustUntil(currentAt + Timing.SILENCE.toNanos());
    stats.linkUp = true;
    inbox.beginServing();
    joined.complete(null);
  }

  private void echoed(Speaker.Sent sent, long now) {
    currentAt = sent.at();
    long deadline = currentAt + Timing.SILENCE.toNanos();
    line.keepUntil(deadline);
    if (state == State.UP) {
      guard.trustUntil(deadline);
    } else if (state == State.DOWN) {
      state = State.CATCHING_UP;
      caughtUpAt = now + Timing.CATCH_UP.toNanos();
    }
    stats.roundTripNanos = now - sent.at();
    if (!sent.batch().notices().isEmpty()) {
      stats.propagation.record(now - sent.batch().since());
    }
    Message.Status status = sent.message().status();
    if (status != null) {
      leases.echoed(status);
      claims.announced(status.writes());
    }
    if (sent.message().is(Flag.LEAVING)) {
      line.close();
      goDown();
      left.complete(null);
    }
    speak();
  }

  private void heard(Message message, long now) {
    // If we are reading a backlog, a message is older than it looks.
    long latest = currentAt + Timing.HEARTBEAT.plus(Timing.TICK).toNanos();
    inbox.accept(message, now - latest < 0 ? now : latest, now);
    if (message.status() != null) {
      leases.heard(message.status(), now);
    }
    if (message.is(Flag.ASKING)) {
      speaker.oweBriefing(); // It goes with the next message, and serves all who have asked.
    }
    // A server that a failover has made a replica passes our messages to its own clients only.
    if (message.briefing() != null && roster.isMissedBy(message.briefing())) {
      line.drop("other members do not hear this one", false);
    }
  }

  private void goDown() {
    state = State.DOWN;
    guard.distrust();
    stats.linkUp = false;
    speaker.linkLost();
    leases.linkLost();
    roster.linkLost();
    claims.letGo();
  }

  @Override
  public void opened() {
    speak();
  }

  @Override
  public void received(byte[] bytes) {
    long now = timeline.nanos();
    stats.messagesReceived.increment();
    stats.bytesReceived.add(bytes.length);
    Message message = Wire.decode(bytes);
    if (message == null) {
      inbox.unreadable(now);
    } else if (message.sender() != self) {
      heard(message, now);
    } else {
      Speaker.Sent sent = speaker.echoed(message);
      if (sent != null) {
        echoed(sent, now);
      }
    }
  }

  @Override
  public void lost(String reason, boolean refused) {
    if (state == State.UP) {
      stats.linkLosses.increment();
    }
    goDown();
    if (!joined.isDone()) {
      if (refused) {
        line.close();
        left.complete(null);
        joined.completeExceptionally(new IOException(reason));
      }
    } else if (!reason.equals(complaint)) {
      complaint = reason;
      LOG.log(
          Level.WARNING,
          "Fleet: the link is down ({0}). Everything is unsettled until it is back.",
          reason);
    }
  }
}
