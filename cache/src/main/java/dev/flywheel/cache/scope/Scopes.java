package dev.flywheel.cache.scope;

import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Notice.Kind;
import dev.flywheel.cache.peer.Peers;
import dev.flywheel.cache.peer.Scope;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Kills, unsettles and switches off scopes, here and on every peer. */
public final class Scopes {
  private final Tokens tokens;
  private final Doubts doubts;
  private final Set<Long> off = ConcurrentHashMap.newKeySet();
  private volatile Peers peers = Peers.NONE;

  public Scopes(Tokens tokens, Doubts doubts) {
    this.tokens = tokens;
    this.doubts = doubts;
  }

  public void join(Peers peers) {
    this.peers = peers;
  }

  /** See {@link Peers#writing}. */
  public CompletableFuture<?> writing(Scope scope) {
    return peers.writing(scope.tableName().id());
  }

  public void kill(Scope scope) {
    announce(Notice.of(Kind.INVALIDATE, scope, 0));
  }

  /** Kills the scope and, unless the doubt is zero, leaves it unsettled for that long. */
  public void kill(Scope scope, Duration doubt) {
    announce(Notice.of(doubt.isZero() ? Kind.INVALIDATE : Kind.UNCERTAIN, scope, doubt.toMillis()));
  }

  /** Kills the scope as {@link Tokens#renew} does. */
  public @Nullable Token renew(Scope scope, Token held) {
    Token next = tokens.renew(held);
    peers.publish(Notice.of(Kind.INVALIDATE, scope, 0));
    return next;
  }

  /** Applies a notice here, and passes it on. */
  public void announce(Notice notice) {
    apply(notice);
    peers.publish(notice);
  }

  /** Applies a notice here alone. */
  public void apply(Notice notice) {
    // Marks come before the kill, and fills take tokens before they look at marks. So a fill
    // either holds a dead token or sees the mark.
    switch (notice.kind()) {
      case INVALIDATE, REDEFINE -> tokens.kill(notice.scope());
      case UNCERTAIN -> {
        long nanos = TimeUnit.MILLISECONDS.toNanos(notice.argument());
        doubts.mark(notice.scope(), notice.table(), nanos);
        tokens.kill(notice.scope());
      }
      case SWITCH_OFF -> {
        off.add(notice.scope());
        tokens.kill(notice.scope());
      }
      case SWITCH_ON -> off.remove(notice.scope());
      case SCHEMA -> {}
    }
  }

  /** Unsettles a scope here alone, until the result is run, once. */
  public Runnable doubt(long scope) {
    doubts.hold(scope);
    tokens.kill(scope);
    return () -> doubts.release(scope);
  }

  /** Whether caching is switched off for the scope's table, or for everything. */
  public boolean isOff(Scope scope) {
    return !off.isEmpty()
        && (off.contains(Scope.EVERYTHING.id()) || off.contains(scope.tableName().id()));
  }

  public Set<Long> switchedOff() {
    return Set.copyOf(off);
  }
}
