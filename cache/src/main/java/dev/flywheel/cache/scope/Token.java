package dev.flywheel.cache.scope;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** Proof that a scope has not been killed since the token was taken. See {@link Tokens}. */
public final class Token {
  private static final AtomicIntegerFieldUpdater<Token> HOLDERS =
      AtomicIntegerFieldUpdater.newUpdater(Token.class, "holders");

  final long scope;
  final @Nullable Token parent;
  private volatile boolean dead;

  @SuppressWarnings("UnusedVariable") // Read through HOLDERS.
  private volatile int holders = 1;

  Token(long scope, @Nullable Token parent) {
    this.scope = scope;
    this.parent = parent;
  }

  /** Whether neither this scope nor any around it has been killed. */
  public boolean isLive() {
    for (Token token = this; token != null; token = token.parent) {
      if (token.dead) {
        return false;
      }
    }
    return true;
  }

  /** Adds a holder, unless the last one has already let go. */
  public boolean retain() {
    return HOLDERS.getAndUpdate(this, count -> count == 0 ? 0 : count + 1) != 0;
  }

  /** Removes a holder, and says whether it was the last. */
  boolean release() {
    return HOLDERS.decrementAndGet(this) == 0;
  }

  void kill() {
    dead = true;
  }
}
