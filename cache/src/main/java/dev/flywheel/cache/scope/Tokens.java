package dev.flywheel.cache.scope;

import dev.flywheel.cache.peer.Scope;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The current token of each scope in use. Entries, fills and writes hold tokens, and a token is
 * freed with its last holder, so killing a scope takes constant time and leaves nothing behind.
 */
public final class Tokens {
  /*
   * A token is marked dead before it leaves this map, under the map's lock for that scope. So when
   * a kill returns, no earlier token of the scope lives, even if another kill got there first.
   */
  private final ConcurrentHashMap<Long, Token> current = new ConcurrentHashMap<>();

  /** The scope's token, which the caller must {@link #release}. */
  public Token take(Scope scope) {
    Token parent = scope.parent() == null ? null : take(scope.parent());
    Token fresh = new Token(scope.id(), parent);
    Token taken =
        current.compute(
            scope.id(),
            (id, token) -> {
              if (token != null) {
                if (token.parent == parent && token.retain()) {
                  return token;
                }
                token.kill();
              }
              return fresh;
            });
    if (taken != fresh && parent != null) {
      release(parent); // The shared token holds its parent already.
    }
    return taken;
  }

  public void release(Token token) {
    if (token.release()) {
      token.kill();
      current.remove(token.scope, token);
      if (token.parent != null) {
        release(token.parent);
      }
    }
  }

  public void kill(long scope) {
    current.computeIfPresent(
        scope,
        (id, token) -> {
          token.kill();
          return null;
        });
  }

  /**
   * Kills the scope of a token that the caller holds. If nothing else had killed it, returns the
   * scope's next token, which the caller must release too. Both happen in one step, so no kill can
   * fall between them unnoticed.
   */
  public @Nullable Token renew(Token held) {
    return current.compute(
        held.scope,
        (id, token) -> {
          boolean undisturbed = token == held && held.isLive();
          if (token != null) {
            token.kill();
          }
          return undisturbed && (held.parent == null || held.parent.retain())
              ? new Token(id, held.parent)
              : null;
        });
  }

  public int size() {
    return current.size();
  }
}
