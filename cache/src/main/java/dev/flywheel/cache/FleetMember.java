package dev.flywheel.cache;

import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Peers;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.scope.Scopes;
import dev.flywheel.cache.table.Tables;

/** A cache as its link to a fleet sees it. Nothing that comes in here is published again. */
public final class FleetMember {
  private final Scopes scopes;
  private final Tables tables;

  public FleetMember(Scopes scopes, Tables tables) {
    this.scopes = scopes;
    this.tables = tables;
  }

  public void join(Peers peers) {
    scopes.join(peers);
  }

  /** Applies a peer's notice. */
  public void receive(Notice notice) {
    if (notice.kind() == Notice.Kind.REDEFINE || notice.kind() == Notice.Kind.SCHEMA) {
      tables.heard(notice);
    }
    scopes.apply(notice);
  }

  /** Notices were lost: any entry and any schema may be stale. */
  public void missedNotices() {
    tables.forgetAll();
    scopes.apply(Notice.of(Notice.Kind.INVALIDATE, Scope.EVERYTHING, 0));
  }

  /** Unsettles a {@link Notice#table}, or everything, until the result is run, once. */
  public Runnable doubt(long scope) {
    return scopes.doubt(scope);
  }
}
