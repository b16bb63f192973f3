package dev.flywheel.cache.write;

import dev.flywheel.cache.change.Change;
import dev.flywheel.cache.change.Image;
import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Peers;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.schema.Tables;
import dev.flywheel.protocol.Caller;
import java.util.List;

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
    coherence.apply(notice);
    CachedTable table = tables.findById(notice.table());
    long item = kind == Notice.Kind.WRITE ? notice.argument() : 0;
    if (item != 0 && table != null) {
      Change.Key key = new Change.HashedKey(item, notice.scope());
      Change change = new Change(key, Image.UNKNOWN, Change.Source.PEER, null);
      changes.apply(table, List.of(change), Caller.BACKGROUND);
    } else if (item != 0) {
      // The table may come into use at any moment.
      coherence.apply(new Notice(Notice.Kind.WRITE, item, notice.table(), 0));
    } else if (table != null && kind == Notice.Kind.UNCERTAIN) {
      // A collection has no generation of its own, since writes do not invalidate it.
      table.sources().forEach(source -> source.ranges().expire(notice.scope()));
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
