package dev.flywheel.cache.write;

import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Peers;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.schema.Tables;
import dev.flywheel.cache.stats.MissReason;
import dev.flywheel.protocol.Caller;

/** Applies what the other members of a fleet say. */
public final class PeerChanges implements FleetMember {
  private final Tables tables;
  private final Coherence coherence;
  private final ItemChanges changes;

  public PeerChanges(Tables tables, Coherence coherence, ItemChanges changes) {
    this.tables = tables;
    this.coherence = coherence;
    this.changes = changes;
  }

  @Override
  public void join(Peers peers) {
    coherence.join(peers);
  }

  @Override
  public void receive(Notice notice) {
    Notice.Kind kind = notice.kind();
    if (kind == Notice.Kind.REDEFINE || kind == Notice.Kind.SCHEMA) {
      tables.heard(notice);
    }
    long item = kind == Notice.Kind.WRITE ? notice.argument() : 0;
    if (item != 0) {
      coherence.history().note(item, MissReason.WRITTEN_ELSEWHERE);
      coherence.noteWrite(item);
      coherence.generations().invalidate(item);
    }
    coherence.apply(notice);
    CachedTable table = tables.findById(notice.table());
    if (table != null && item != 0) {
      try (ItemChanges.Batch batch = changes.batch(Caller.BACKGROUND)) {
        batch.peerWrote(table, notice.scope(), item);
      }
    } else if (table != null && (kind == Notice.Kind.INVALIDATE || kind == Notice.Kind.UNCERTAIN)) {
      // A collection has no generation of its own, since writes do not invalidate it.
      table.sources().forEach(source -> source.ranges().invalidate(notice.scope()));
    }
  }

  @Override
  public void missedNotices() {
    tables.forgetAll();
    coherence.noteMissedWrites(Scope.EVERYTHING.id());
    coherence.apply(Notice.of(Notice.Kind.INVALIDATE, Scope.EVERYTHING, 0));
  }

  @Override
  public Runnable holdUncertain(long scope) {
    return coherence.holdUncertain(scope);
  }
}
