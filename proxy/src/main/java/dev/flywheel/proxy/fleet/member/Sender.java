package dev.flywheel.proxy.fleet.member;

import dev.flywheel.cache.peer.Notice;
import dev.flywheel.proxy.fleet.link.ReconnectingLink;
import dev.flywheel.proxy.fleet.wire.MessageCodec;
import dev.flywheel.proxy.fleet.wire.Timing;
import dev.flywheel.proxy.follow.Timeline;
import java.time.Duration;

/** Decides when this member's next message goes, and sends it. Owned by the timeline. */
final class Sender {
  private final MessageComposer composer;
  private final Outbox outbox;
  private final ReconnectingLink link;
  private final FreshnessGuard guard;
  private final Timeline timeline;
  private final FleetStats stats;
  private boolean leaving;

  /** When the next message may go. Other threads read it, to plan one wake-up and not two. */
  private volatile long quietUntil;

  Sender(
      MessageComposer composer,
      Outbox outbox,
      ReconnectingLink link,
      FreshnessGuard guard,
      Timeline timeline,
      FleetStats stats) {
    this.composer = composer;
    this.outbox = outbox;
    this.link = link;
    this.guard = guard;
    this.timeline = timeline;
    this.stats = stats;
    quietUntil = timeline.nanos();
  }

  /** May be called from any thread. */
  void enqueue(Notice notice) {
    if (outbox.add(notice)) {
      long wait = Math.max(Timing.LINGER.toNanos(), quietUntil - timeline.nanos());
      timeline.later(Duration.ofNanos(wait), this::sendIfDue);
    }
  }

  /** The last message goes once no request is under way, so that it carries all their notices. */
  void leave() {
    leaving = true;
    sendIfDue();
  }

  void sendIfDue() {
    long now = timeline.nanos();
    boolean last = leaving && guard.isIdle();
    if (!link.isOpen() || !composer.isReady(now, last)) {
      return;
    }
    if (now - quietUntil < 0) {
      timeline.later(Duration.ofNanos(quietUntil - now), this::sendIfDue);
      return;
    }
    quietUntil = now + Timing.spacingNanos(stats.present);
    byte[] bytes = MessageCodec.encode(composer.next(now, last));
    stats.messagesSent.increment();
    stats.bytesSent.add(bytes.length);
    link.send(bytes);
  }
}
