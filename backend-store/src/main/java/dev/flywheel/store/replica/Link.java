package dev.flywheel.store.replica;

import dev.flywheel.store.catalog.Replication;
import dev.flywheel.store.catalog.Stamps;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.TableDefinition;
import dev.flywheel.store.job.Retries;
import dev.flywheel.store.job.StoreParts;
import dev.flywheel.store.log.ChangeQueue;
import dev.flywheel.store.table.TableRequests;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sends one table's changes to one other region. That region's thread runs it. */
final class Link {
  /** An idle link asks this often, so that it learns if the other side has lost anything. */
  private static final long IDLE_NANOS = Duration.ofSeconds(1).toNanos();

  private final StoreParts parts;
  private final Membership membership;
  private final Peer peer;
  private final Retries retries;

  /** As the receiver last gave it; null until then. */
  private volatile @Nullable String cursor;

  private @Nullable TableDefinition definitionSent;
  private long sentAt;

  Link(StoreParts parts, Membership membership, Peer peer, String tableName) {
    this.parts = parts;
    this.membership = membership;
    this.peer = peer;
    this.retries = new Retries("Replicating " + tableName + " to " + peer.region());
  }

  /** Sends one message if there is any need. Returns whether there may be more to send at once. */
  boolean step(Table table, Replication replication) {
    if (!retries.isDue()) {
      return false;
    }
    // A replica that is leaving goes once it has nothing left to send, so it gets no more writes.
    boolean leaving = replication.stateOf(peer.region()) == Replication.State.DELETING;
    String after = leaving ? null : cursor;
    Outgoing.Step step =
        after == null
            ? null
            : Outgoing.after(
                Cursor.parse(after, replication.id()), parts.ledger(), table, replication);
    String through = step == null ? "" : step.through().text();
    boolean caughtUp = leaving || through.equals(after);
    if (caughtUp && step != null && step.through().copy() == null) {
      membership.caughtUp(table, peer.region(), step.through().queue());
    }
    if (caughtUp
        && !leaving
        && table.definition().equals(definitionSent)
        && System.nanoTime() - sentAt < IDLE_NANOS) {
      return false;
    }
    TableDefinition definition = table.definition();
    Message message =
        new Message(
            definition.region(),
            peer.region(),
            definition.uuid(),
            replication.group(),
            replication.members(),
            replication.settings(),
            TableRequests.toCreate(table),
            definition.timeToLive() == null ? null : definition.timeToLive().attribute(),
            after,
            through,
            step == null ? List.of() : step.writes());
    try {
      Message.Answer answer = peer.send(message);
      cursor = answer.cursor();
      definitionSent = definition;
      sentAt = System.nanoTime();
      retries.succeeded();
      table.replicaProblems().remove(peer.region());
      boolean copied =
          step != null && step.through().copy() == null && through.equals(answer.cursor());
      membership.heard(table, replication, answer.members(), copied ? peer.region() : null);
      return !caughtUp;
    } catch (IOException e) {
      retries.failed(String.valueOf(e.getMessage()));
      table.replicaProblems().put(peer.region(), "Changes are not reaching it: " + e.getMessage());
      return false;
    }
  }

  /** Whether the receiver is known to have every change from before the stamp. */
  boolean hasDelivered(Replication replication, long stamp) {
    Cursor known = knownCursor(replication);
    return known != null && Outgoing.hasReached(known, stamp, parts.ledger(), replication);
  }

  /** Until the receiver has said how far it has come, this counts from the oldest change kept. */
  Duration lag(Replication replication, long now) {
    Cursor known = knownCursor(replication);
    if (known != null && known.copy() != null) {
      return Duration.ofMillis(
          Math.max(0, now - Stamps.toMillis(ChangeQueue.stampIn(known.queue()))));
    }
    return ChangeQueue.waiting(
        parts.ledger().latestRows(),
        replication.id(),
        known == null ? ChangeQueue.before(replication.id(), 0) : known.queue(),
        now);
  }

  private @Nullable Cursor knownCursor(Replication replication) {
    return Cursor.parse(Objects.requireNonNullElse(cursor, ""), replication.id());
  }
}
