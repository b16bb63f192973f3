package dev.flywheel.cache.entry;

import dev.flywheel.cache.scope.Token;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.capacity.CapacityUnits;
import java.util.concurrent.TimeUnit;

/** An answer that is ready to send, and what decides whether it still may be. */
public final class Entry {
  private static final long MAX_REFRESH_WINDOW = TimeUnit.SECONDS.toNanos(10);

  /** An entry is hot if it is hit this often in the last part of its life. */
  private static final int HOT_HITS = 2;

  private final byte[] body;
  private final int crc32;
  private final int halfUnits;
  private final Token token;
  private final long bornAt;
  private final long expiresAt;

  // Racy: a lost count delays a refresh by one hit.
  private int lateHits;

  /**
   * Makes an entry, which holds its token only once it is stored.
   *
   * @param halfUnits what an eventually consistent read of this answer costs
   * @param bornAt when the request that brought the answer started
   */
  public Entry(byte[] body, int halfUnits, Token token, long bornAt, long expiresAt) {
    this.body = body;
    this.crc32 = Reply.crc32Of(body);
    this.halfUnits = halfUnits;
    this.token = token;
    this.bornAt = bornAt;
    this.expiresAt = expiresAt;
  }

  /** What an eventually consistent read of this many bytes costs. */
  public static int halfUnitsFor(int size) {
    return (int) (2 * CapacityUnits.read(size, false));
  }

  /** The reply, without {@code ConsumedCapacity}. Not to be changed. */
  public byte[] body() {
    return body;
  }

  public int crc32() {
    return crc32;
  }

  public int halfUnits() {
    return halfUnits;
  }

  public Token token() {
    return token;
  }

  public long age(long now) {
    return now - bornAt;
  }

  /** The same answer, with the same age, under its scope's next token. */
  public Entry under(Token next) {
    return new Entry(body, halfUnits, next, bornAt, expiresAt);
  }

  public boolean isLive(long now) {
    return now - expiresAt < 0 && token.isLive();
  }

  /** Whether the entry is in the last quarter of its life, or its last ten seconds. */
  public boolean isNearExpiry(long now) {
    return expiresAt - now < Math.min((expiresAt - bornAt) / 4, MAX_REFRESH_WINDOW);
  }

  public boolean isYoungerThan(long maxAge, long now) {
    return Math.max(age(now), 0) < maxAge;
  }

  /** Whether {@link #wantsRefresh} needs to hear of a hit. */
  public boolean mayWantRefresh(long now) {
    return isNearExpiry(now) && lateHits < HOT_HITS;
  }

  /** Counts a hit, and says, once, that the entry is hot and should be refreshed. */
  public boolean wantsRefresh(long now) {
    return mayWantRefresh(now) && ++lateHits == HOT_HITS;
  }

  boolean isNewerThan(Entry other) {
    return bornAt - other.bornAt > 0;
  }
}
