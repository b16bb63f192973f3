package dev.flywheel.cache.read;

import dev.flywheel.cache.entry.Entry;
import dev.flywheel.cache.entry.EntryKey;
import dev.flywheel.cache.scope.Token;
import dev.flywheel.protocol.Reply;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A read of the backend that is under way for one entry. Its token was taken before it was sent.
 */
final class Fill {
  /**
   * How a fill ended. With neither entry nor failure, its readers must ask for themselves.
   *
   * @param failure an error that any read of the key would have got
   * @param capacity the backend's {@code ConsumedCapacity}, for the reader that sent the fill
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Result(@Nullable Entry entry, @Nullable Reply failure, byte @Nullable [] capacity) {
    static final Result UNANSWERED = new Result(null, null, null);

    static Result failed(Reply failure) {
      return new Result(null, failure, null);
    }
  }

  final EntryKey key;
  final Token token;
  final long startedAt;
  final long expiresAt;
  final CompletableFuture<Result> result = new CompletableFuture<>();

  Fill(EntryKey key, Token token, long startedAt, long expiresAt) {
    this.key = key;
    this.token = token;
    this.startedAt = startedAt;
    this.expiresAt = expiresAt;
  }

  /**
   * Whether a reader may wait for this fill: only if it would accept its entry. A reader that
   * starts after a write finds the token dead, since the fill may have read before that write.
   */
  boolean suits(long now, long maxAge) {
    return token.isLive() && now - expiresAt < 0 && Math.max(now - startedAt, 0) < maxAge;
  }

  Entry entry(byte[] body, int halfUnits) {
    return new Entry(body, halfUnits, token, startedAt, expiresAt);
  }
}
