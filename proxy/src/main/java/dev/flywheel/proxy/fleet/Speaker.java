package dev.flywheel.proxy.fleet;

import dev.flywheel.proxy.fleet.Message.Briefing;
import dev.flywheel.proxy.fleet.Message.Flag;
import dev.flywheel.proxy.fleet.Message.Status;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Numbers this member's messages, and lets one be under way at a time.
 *
 * <p>The next goes only when the last has come back. So batches grow as the server slows, and no
 * backlog can form that would pass for news: a member that is heard at all is heard up to date.
 */
final class Speaker {
  /** A message, when it was sent, and the batch of notices in it. */
  record Sent(Message message, long at, Outbox.Batch batch) {}

  private final long self;
  private final Outbox outbox;
  private final Roster roster;
  private final Marks marks;
  private final Switches switches;
  private final Supplier<Status> status;

  private @Nullable Sent underWay;
  private long number;
  private long echoed;
  private long heartbeatAt;
  private boolean greeted;
  private boolean statusDue;
  private boolean briefingDue;

  Speaker(
      long self,
      Outbox outbox,
      Roster roster,
      Marks marks,
      Switches switches,
      Supplier<Status> status) {
    this.self = self;
    this.outbox = outbox;
    this.roster = roster;
    this.marks = marks;
    this.switches = switches;
    this.status = status;
  }

  void oweStatus() {
    statusDue = true;
  }

  void oweBriefing() {
    briefingDue = true;
  }

  /** Whether there is something to say, and nothing under way. */
  boolean isReady(long now, boolean leaving) {
    return underWay == null && (beats(now, leaving) || !outbox.isEmpty());
  }

  /** The message to send now, which is under way from here on. */
  Message next(long now, boolean leaving) {
    boolean briefs = briefs(leaving);
    boolean beats = beats(now, leaving);
    Set<Flag> flags = EnumSet.noneOf(Flag.class);
    if (!greeted) {
      flags.add(Flag.HELLO);
    }
    if (leaving) {
      flags.add(Flag.LEAVING);
    } else if (!greeted || (beats && roster.awaitsBriefing())) {
      flags.add(Flag.ASKING);
    }
    if (beats) {
      // Half a tick early, or it would slip to the tick after.
      heartbeatAt = now + Timing.HEARTBEAT.toNanos() - Timing.TICK.toNanos() / 2;
      marks.sweep(now);
    }
    statusDue = !greeted; // A hello ends no silence, so another message follows at once.
    briefingDue = false;
    Outbox.Batch batch = outbox.take();
    marks.note(batch.notices(), self, now);
    Message message =
        new Message(
            self,
            ++number,
            echoed,
            flags,
            batch.notices(),
            beats ? status.get() : null,
            briefs ? briefing(now) : null);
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
    greeted = true;
    echoed = message.number();
    return sent;
  }

  void linkLost() {
    if (underWay != null) {
      outbox.restore(underWay.batch());
    }
    underWay = null;
    greeted = false;
  }

  private boolean briefs(boolean leaving) {
    return briefingDue || !greeted || leaving;
  }

  private boolean beats(long now, boolean leaving) {
    return briefs(leaving) || statusDue || now - heartbeatAt >= 0;
  }

  private Briefing briefing(long now) {
    return new Briefing(
        marks.toTell(roster::isPresent, now),
        switches.all(),
        roster.absentees(),
        roster.departed());
  }
}
