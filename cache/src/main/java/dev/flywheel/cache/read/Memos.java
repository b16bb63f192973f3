package dev.flywheel.cache.read;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import dev.flywheel.cache.budget.HeapBudget;
import dev.flywheel.cache.budget.SeenBefore;
import dev.flywheel.cache.forward.Threads;
import dev.flywheel.cache.item.Entry;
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
 * The shortcut for hits. A request that keeps hitting gets a memo, found by its bytes. One that
 * reads items by their keys gets a {@link Template}, found by its bytes without the keys' values.
 * Neither parses anything, so neither can read a request otherwise than the read path did.
 */
public final class Memos {
  private static final int MAX_REQUEST_BYTES = 16 * 1024;
  private static final int SWEEP_SHARE = 64;
  private static final int SAMPLED_USES = 16;

  /** A request's bytes. Keys are ordered too, so that chosen collisions cannot slow the map. */
  @SuppressWarnings("ArrayRecordComponent") // Compared by content.
  private record Key(Operation operation, byte[] body, int hash) implements Comparable<Key> {
    static Key of(Request request, byte[] body) {
      return new Key(request.operation(), body, Reply.crc32Of(body));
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

  /** Answers and counts a hit, or returns null to leave the request to the read path. */
  @Nullable Reply answer(Request request) {
    if (request.body().length > MAX_REQUEST_BYTES) {
      return null;
    }
    long now = cache.now();
    long maxAge = request.cacheControl().maxAgeNanos();
    Key exact = Key.of(request, request.body());
    Reply reply = find(exact) instanceof Memo.Exact memo ? memo.answer(cache, now, maxAge) : null;
    if (reply != null) {
      return reply;
    }
    KeyValues values = keyValuesOf(request);
    if (values == null || !(find(Key.of(request, values.rest())) instanceof Template template)) {
      return null;
    }
    Entry[] found = template.lookUp(values, cache.entries(), now, maxAge);
    if (found == null) {
      return null;
    }
    reply = template.answer(found, request.caller(), cache, now);
    if (reply != null && template.projects() && hasHitBefore(exact)) {
      keep(exact, new Memo.OfReply(reply, template.parts(found)));
    }
    return reply;
  }

  /** Learns from a hit that the read path gave, if one like it came before. Most never recur. */
  void offer(Read read, Hit hit, Reply reply) {
    Request request = read.request;
    if (request.body().length > MAX_REQUEST_BYTES || !hit.body().isWhole()) {
      return;
    }
    KeyValues values = keyValuesOf(request);
    Template template = values == null ? null : templateFor(read, hit, values);
    boolean covered =
        values != null
            && template != null
            && !template.projects()
            && hit.body().work() <= Threads.INLINE_BYTES
            && template.lookUp(values, cache.entries(), cache.now(), read.maxAge()) != null;
    Key exact = Key.of(request, request.body());
    if (!covered && hasHitBefore(exact)) {
      Entry plain = hit.plain();
      keep(
          exact,
          plain == null
              ? new Memo.OfReply(reply, hit.parts())
              : new Memo.OfEntry(read.table, read.stats(), plain.key()));
    }
  }

  private @Nullable Template templateFor(Read read, Hit hit, KeyValues values) {
    Key key = Key.of(read.request, values.rest());
    if (find(key) instanceof Template known && !known.isObsolete(cache, cache.now())) {
      return known;
    }
    Template made = hasHitBefore(key) ? Template.of(read, hit.parts(), values) : null;
    return made != null && keep(key, made) ? made : null;
  }

  private static @Nullable KeyValues keyValuesOf(Request request) {
    Operation operation = request.operation();
    return operation == Operation.GET_ITEM || operation == Operation.BATCH_GET_ITEM
        ? KeyValues.in(request.body())
        : null;
  }

  /** A sample of the uses tells Caffeine enough, and costs a hit far less. */
  private @Nullable Memo find(Key key) {
    return ThreadLocalRandom.current().nextInt(SAMPLED_USES) == 0
        ? memos.getIfPresent(key)
        : policy.getIfPresentQuietly(key);
  }

  private boolean hasHitBefore(Key key) {
    return hitBefore.add(Long.rotateLeft(key.hash * 0x9E3779B97F4A7C15L, 32));
  }

  private boolean keep(Key key, Memo memo) {
    boolean fits = memo.weight() <= maxMemoBytes;
    if (fits) {
      memos.put(key, memo);
    }
    return fits;
  }
}
