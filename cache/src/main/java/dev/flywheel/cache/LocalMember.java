package dev.flywheel.cache;

import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Peers;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.scope.Scopes;
import dev.flywheel.cache.table.Tables;

/** This cache's side of a fleet. */
final class LocalMember implements FleetMember {
  private final Scopes scopes;
  private final Tables tables;

  LocalMember(Scopes scopes, Tables tables) {
    this.scopes = scopes;
    this.tables = tables;
  }

  @Override
  public void join(Peers peers) {
    scopes.join(peers);
  }

  @Override
  public void receive(Notice notice) {
    if (notice.kind() == Notice.Kind.REDEFINE || notice.kind() == Notice.Kind.SCHEMA) {
      tables.heard(notice);
    }
    scopes.apply(notice);
  }

  @Override
  public void missedNotices() {
    tables.forgetAll();
    scopes.apply(Notice.of(Notice.Kind.INVALIDATE, Scope.EVERYTHING, 0));
  }

  @Override
  public Runnable holdUncertain(long scope) {
    return scopes.doubt(scope);
  }
}
