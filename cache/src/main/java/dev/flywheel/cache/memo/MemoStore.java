package dev.flywheel.cache.memo;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import dev.flywheel.cache.budget.HeapBudget;
import dev.flywheel.protocol.Reply;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Memos, found by the bytes of their requests, within a budget. Any thread may use it. */
public final class MemoStore<M> {
  private static final int SAMPLED_USES = 16;
  private static final int SWEEP_SHARE = 64;
  private static final byte[] NO_BYTES = {};

  /** A key, and its place in Caffeine. */
  private static final int PER_MEMO = HeapBudget.PER_RESIDENT + 24;

  /**
   * A request's bytes. Keys are ordered too, so that chosen collisions cannot slow the map.
   *
   * @param kind whatever else decides what the bytes mean, such as the operation
   */
  @SuppressWarnings("ArrayRecordComponent") // Compared by content.
  public record Key(Object kind, byte[] bytes, int hash) implements Comparable<Key> {
    public Key(Object kind, byte[] bytes) {
      this(kind, bytes, Reply.crc32Of(bytes));
    }

    /** For a request that is an immutable object. With no bytes yet, such keys have no order. */
    public static Key of(Object request) {
      return new Key(request, NO_BYTES, request.hashCode());
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key that
          && kind.equals(that.kind)
          && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public int compareTo(Key other) {
      return Arrays.compare(bytes, other.bytes);
    }
  }

  private final Cache<Key, M> memos;
  private final Policy<Key, M> policy;
  private final ToIntFunction<M> weigher;
  private final long maxMemoBytes;

  // Owned by the thread that sweeps.
  private Iterator<Map.Entry<Key, M>> sweep = Collections.emptyIterator();

  /** The weigher gives the heap that a memo alone keeps alive. */
  public MemoStore(long maxBytes, long maxMemoBytes, ToIntFunction<M> weigher) {
    this.maxMemoBytes = maxMemoBytes;
    this.weigher = weigher;
    memos =
        Caffeine.newBuilder()
            .maximumWeight(maxBytes)
            .weigher(
                (Key key, M memo) ->
                    PER_MEMO + HeapBudget.ofArray(key.bytes.length) + weigher.applyAsInt(memo))
            .executor(Runnable::run)
            .build();
    policy = memos.policy();
  }

  /** A sample of the uses tells Caffeine enough, and costs a hit far less. */
  public @Nullable M find(Key key) {
    return ThreadLocalRandom.current().nextInt(SAMPLED_USES) == 0
        ? memos.getIfPresent(key)
        : policy.getIfPresentQuietly(key);
  }

  /** Keeps the memo unless it is too large, and says whether it did. */
  public boolean keep(Key key, M memo) {
    boolean fits = weigher.applyAsInt(memo) <= maxMemoBytes;
    if (fits) {
      memos.put(key, memo);
    }
    return fits;
  }

  /** Clears away some of the obsolete ones, going on from where the last sweep stopped. */
  public void sweep(Predicate<M> isObsolete) {
    if (!sweep.hasNext()) {
      sweep = memos.asMap().entrySet().iterator();
    }
    long visits = 256 + memos.estimatedSize() / SWEEP_SHARE;
    for (; visits > 0 && sweep.hasNext(); visits--) {
      Map.Entry<Key, M> next = sweep.next();
      if (isObsolete.test(next.getValue())) {
        memos.asMap().remove(next.getKey(), next.getValue());
      }
    }
  }

  public long heapBytes() {
    return policy.eviction().orElseThrow().weightedSize().orElseThrow();
  }
}
