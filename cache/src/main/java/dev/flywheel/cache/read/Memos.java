package dev.flywheel.cache.read;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import dev.flywheel.cache.budget.HeapBudget;
import dev.flywheel.cache.budget.SeenBefore;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The shortcut for hits: a memo for each request that keeps hitting, found by the request's bytes.
 * It parses nothing, so it cannot read a request otherwise than the read path did.
 */
public final class Memos {
  private static final int MAX_REQUEST_BYTES = 16 * 1024;
  private static final int SWEEP_SHARE = 64;
  private static final int SAMPLED_USES = 16;

  /** A request's bytes. Keys are ordered too, so that chosen collisions cannot slow the map. */
  @SuppressWarnings("ArrayRecordComponent") // Compared by content.
  private record Key(Operation operation, byte[] body, int hash) implements Comparable<Key> {
    static Key of(Request request) {
      return new Key(request.operation(), request.body(), Reply.crc32Of(request.body()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key that
          && operation == that.operation
          && Arrays.equals(body, that.body);
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public int compareTo(Key other) {
      return Arrays.compare(body, other.body);
    }
  }

  private final ReadServices cache;
  private final Cache<Key, Memo> memos;
  private final Policy<Key, Memo> policy;
  private final SeenBefore hitBefore;
  private final long maxMemoBytes;

  // Owned by the maintenance thread.
  private Iterator<Map.Entry<Key, Memo>> sweep = Collections.emptyIterator();

  /** Memos take at most an eighth of the cache's size. */
  public Memos(ReadServices cache, long cacheBytes) {
    this.cache = cache;
    memos =
        Caffeine.newBuilder()
            .maximumWeight(cacheBytes / 8)
            .weigher(
                (Key key, Memo memo) ->
                    HeapBudget.PER_RESIDENT
                        + 24
                        + HeapBudget.ofArray(key.body.length)
                        + memo.weight())
            .executor(Runnable::run)
            .build();
    policy = memos.policy();
    hitBefore = new SeenBefore(cacheBytes / 512);
    maxMemoBytes = cacheBytes / 64;
  }

  /** The heap that the memos take. */
  public long heapBytes() {
    return hitBefore.heapBytes() + policy.eviction().orElseThrow().weightedSize().orElseThrow();
  }

  /** Clears away some of the obsolete ones, going on from where the last sweep stopped. */
  public void sweep() {
    if (!sweep.hasNext()) {
      sweep = memos.asMap().entrySet().iterator();
    }
    long now = cache.now();
    for (long visits = 256 + memos.estimatedSize() / SWEEP_SHARE;
        visits > 0 && sweep.hasNext();
        visits--) {
      Map.Entry<Key, Memo> next = sweep.next();
      if (next.getValue().isObsolete(cache, now)) {
        memos.asMap().remove(next.getKey(), next.getValue());
      }
    }
  }

  @Nullable Reply answer(Request request) {
    if (request.body().length > MAX_REQUEST_BYTES) {
      return null;
    }
    Key key = Key.of(request);
    // A sample of the uses tells Caffeine enough, and costs a hit far less.
    Memo memo =
        ThreadLocalRandom.current().nextInt(SAMPLED_USES) == 0
            ? memos.getIfPresent(key)
            : policy.getIfPresentQuietly(key);
    return memo == null
        ? null
        : memo.answer(cache, cache.now(), request.cacheControl().maxAgeNanos());
  }

  /** Keeps the memo if the same request has hit before. Most that have not never will. */
  void offer(Request request, Memo memo) {
    if (request.body().length <= MAX_REQUEST_BYTES && memo.weight() <= maxMemoBytes) {
      Key key = Key.of(request);
      if (hitBefore.add(Long.rotateLeft(key.hash * 0x9E3779B97F4A7C15L, 32))) {
        memos.put(key, memo);
      }
    }
  }
}
