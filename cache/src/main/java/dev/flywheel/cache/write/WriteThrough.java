package dev.flywheel.cache.write;

import dev.flywheel.cache.entry.Bodies;
import dev.flywheel.cache.entry.Entries;
import dev.flywheel.cache.entry.Entry;
import dev.flywheel.cache.entry.EntryKey;
import dev.flywheel.cache.entry.Lifetimes;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.scope.Scopes;
import dev.flywheel.cache.scope.Token;
import dev.flywheel.cache.scope.Tokens;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.protocol.ItemChange.Image;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Kills an item's scope, and keeps the item's new state in its place where that is safe. */
public final class WriteThrough {
  /** A write's hold on its item, taken before the write is sent. */
  record Hold(EntryKey key, Scope scope, Token token, long startedAt, long expiresAt) {}

  private final Entries entries;
  private final Tokens tokens;
  private final Scopes scopes;
  private final Lifetimes lifetimes;
  private final LongSupplier clock;
  private final boolean shadow;

  public WriteThrough(
      Entries entries,
      Tokens tokens,
      Scopes scopes,
      Lifetimes lifetimes,
      LongSupplier clock,
      boolean shadow) {
    this.entries = entries;
    this.tokens = tokens;
    this.scopes = scopes;
    this.lifetimes = lifetimes;
    this.clock = clock;
    this.shadow = shadow;
  }

  /** In shadow mode a write must reach the backend unchanged. */
  boolean isShadow() {
    return shadow;
  }

  /** The caller must {@link #release} the hold. */
  Hold hold(CachedTable table, Item key) {
    long now = clock.getAsLong();
    EntryKey entryKey = entryKey(table, key);
    Scope scope = Invalidator.itemScope(table, key);
    Token token = tokens.take(scope);
    return new Hold(entryKey, scope, token, now, lifetimes.expiry(entryKey, token, now));
  }

  void release(Hold hold) {
    tokens.release(hold.token());
  }

  /**
   * The write succeeded. Replies need not arrive in commit order: of two overlapping writes, the
   * one answered last may have committed first. So the image is kept only if nothing killed the
   * scope while the write was under way, and the second reply leaves no entry at all.
   */
  void written(Hold hold, Image image) {
    if (!image.known() && !shadow) {
      scopes.kill(hold.scope());
      return;
    }
    byte[] body = image.known() ? bodyOf(image.item()) : Bodies.UNSEEN;
    int halfUnits = Entry.halfUnitsFor(image.item() == null ? 0 : image.item().size());
    replace(
        hold.key(),
        hold.scope(),
        hold.token(),
        next -> new Entry(body, halfUnits, next, hold.startedAt(), hold.expiresAt()));
  }

  /**
   * Someone else reports the item's new state, which may be old news. It is never stored, but an
   * entry that says the same is spared: mostly that is our own write coming back.
   */
  void reported(CachedTable table, Item key, Image image) {
    EntryKey entryKey = entryKey(table, key);
    Scope scope = Invalidator.itemScope(table, key);
    Entry entry = image.known() ? entries.peek(entryKey) : null;
    if (entry != null
        && entry.body() != Bodies.UNSEEN
        && Bodies.same(entry.body(), bodyOf(image.item()))) {
      replace(entryKey, scope, entry.token(), entry::under);
    } else {
      scopes.kill(scope);
    }
  }

  private void replace(EntryKey key, Scope scope, Token held, Function<Token, Entry> successor) {
    Token next = scopes.renew(scope, held);
    if (next != null) {
      entries.put(key, successor.apply(next));
      tokens.release(next);
    }
  }

  private static EntryKey entryKey(CachedTable table, Item key) {
    return EntryKey.item(table, Objects.requireNonNull(table.schema().key().values(key)));
  }

  private static byte[] bodyOf(@Nullable Item item) {
    return Bodies.ofItem(item == null ? null : ValueJson.write(item));
  }
}
