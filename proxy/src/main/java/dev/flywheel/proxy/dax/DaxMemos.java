package dev.flywheel.proxy.dax;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.proxy.dax.codec.Method;
import dev.flywheel.proxy.dax.codec.ReplyForm;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The translations of calls that have hit, there and back. A memo never answers by itself: its
 * request goes through the gate and the cache like any other, and its bytes are sent only if the
 * cache's answer is the same as before.
 */
final class DaxMemos {
  private static final int SAMPLED_USES = 16;

  /** A memo's own objects and Caffeine's. */
  private static final int OVERHEAD = 512;

  /** A projection's paths, as objects, take up to so many times the bytes of the call. */
  private static final int HEAP_PER_CALL_BYTE = 32;

  /** A call's bytes. Keys are ordered too, so that chosen collisions cannot slow the map. */
  @SuppressWarnings("ArrayRecordComponent") // Compared by content.
  record Key(Method method, byte[] message, boolean fromGo) implements Comparable<Key> {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key that
          && method == that.method
          && fromGo == that.fromGo
          && Arrays.equals(message, that.message);
    }

    @Override
    public int hashCode() {
      return Reply.crc32Of(message);
    }

    @Override
    public int compareTo(Key other) {
      return Arrays.compare(message, other.message);
    }
  }

  /**
   * One call's translation.
   *
   * @param version the {@link KeySchemas#version} that it was read by
   * @param request the call as JSON
   * @param answer the cache's last answer, as JSON
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  record Memo(long version, byte[] request, ReplyForm form, byte[] answer, Reply rendered) {
    /** Mostly the cache answers with the very same array, and nothing has to be compared. */
    boolean renders(Reply reply) {
      return reply.outcome() == CacheOutcome.HIT && Arrays.equals(answer, reply.body());
    }
  }

  private final Cache<Key, Memo> memos;
  private final Policy<Key, Memo> policy;
  private final long maxWeight;

  DaxMemos(long heapBytes) {
    memos =
        Caffeine.newBuilder()
            .maximumWeight(heapBytes)
            .weigher(DaxMemos::weigh)
            .executor(Runnable::run)
            .build();
    policy = memos.policy();
    maxWeight = heapBytes / 32;
  }

  /** A sample of the uses tells Caffeine enough, and costs a hit far less. */
  @Nullable Memo find(Key call, long version) {
    Memo memo =
        ThreadLocalRandom.current().nextInt(SAMPLED_USES) == 0
            ? memos.getIfPresent(call)
            : policy.getIfPresentQuietly(call);
    return memo != null && memo.version == version ? memo : null;
  }

  void keep(Key call, Memo memo) {
    if (weigh(call, memo) <= maxWeight) {
      memos.put(call, memo);
    }
  }

  private static int weigh(Key call, Memo memo) {
    return OVERHEAD
        + HEAP_PER_CALL_BYTE * call.message.length
        + memo.request.length
        + memo.answer.length
        + memo.rendered.length();
  }
}
