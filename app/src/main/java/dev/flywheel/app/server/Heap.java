package dev.flywheel.app.server;

import dev.flywheel.app.config.UserError;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * How the heap is divided, and how much memory Java takes with it. A cache needs a quarter more
 * than its size, as room for the collector. The rest is <em>spare</em>, for the requests under way.
 */
public final class Heap {
  static final long MEGABYTE = 1 << 20;

  private static final long USUAL_CACHE = 256 * MEGABYTE;
  private static final long USUAL_SPARE = 320 * MEGABYTE;
  private static final long USUAL_HEAP = USUAL_CACHE / 4 * 5 + USUAL_SPARE;
  private static final long LEAST_DEFAULT_CACHE = 16 * MEGABYTE;
  private static final long LEAST_SPARE = 64 * MEGABYTE;

  /** Enough to take DynamoDB's largest request, 16 MB. */
  private static final long SPARE_FOR_LARGEST_REQUEST = 176 * MEGABYTE;

  /** Direct buffers that the requests' budget does not count: small ones, and pools' free space. */
  private static final long UNCOUNTED_BUFFERS = 16 * MEGABYTE;

  /** Classes, compiled code, the compilers' working memory and Java's own threads, as measured. */
  private static final long RUNTIME = 128 * MEGABYTE;

  private Heap() {}

  /** The heap for a cache of this size where memory is plentiful. */
  static long megabytesFor(long cacheSize) {
    return (cacheSize == 0 ? USUAL_HEAP : cacheSize / 4 * 5 + USUAL_SPARE) / MEGABYTE;
  }

  /** As much of {@link #megabytesFor} as Java can have in this memory, if that holds the cache. */
  public static OptionalLong megabytesWithin(long memory, long cacheSize) {
    return largestWithin(memory, megabytesFor(cacheSize), heap -> cacheSize);
  }

  /** The same for the {@linkplain #defaultCacheIn default cache}. */
  static OptionalLong megabytesWithin(long memory) {
    return largestWithin(memory, USUAL_HEAP / MEGABYTE, Heap::defaultCacheIn);
  }

  /** The usual size, or less in a small heap, where room for the largest request comes first. */
  static long defaultCacheIn(long heap) {
    double share =
        (double) (heap - SPARE_FOR_LARGEST_REQUEST) / (USUAL_HEAP - SPARE_FOR_LARGEST_REQUEST);
    long size = (long) (Math.min(1, share) * USUAL_CACHE) / MEGABYTE * MEGABYTE;
    return Math.max(LEAST_DEFAULT_CACHE, size);
  }

  /** The least memory in which Java can hold this cache. */
  static long leastMemoryFor(long cacheSize) {
    long megabytes = (cacheSize / 4 * 5 + LEAST_SPARE + MEGABYTE - 1) / MEGABYTE;
    return memoryWith(megabytes * MEGABYTE, cacheSize);
  }

  /** The most that direct buffers may take: what this memory has left, up to the heap's size. */
  static long directMemoryWithin(long memory, long heap) {
    return Math.min(heap, memory - memoryWithoutBuffers(heap));
  }

  /** What a cache of this size leaves. Throws if the heap could not hold it when full. */
  static long spareBeside(long cacheSize) {
    long heap = Runtime.getRuntime().maxMemory();
    long most = Math.max(0, (heap - LEAST_SPARE) / 5 * 4);
    if (cacheSize > most) {
      throw new UserError(
          "--cache-size of %d MB does not fit a heap of %d MB: set at most %dMB, or give Java -Xmx%dm"
              .formatted(
                  cacheSize / MEGABYTE, heap / MEGABYTE, most / MEGABYTE, megabytesFor(cacheSize)));
    }
    return spareIn(heap, cacheSize);
  }

  private static OptionalLong largestWithin(long memory, long most, LongUnaryOperator cacheIn) {
    return LongStream.iterate(
            Math.min(most * MEGABYTE, memory / MEGABYTE * MEGABYTE), heap -> heap - MEGABYTE)
        .takeWhile(heap -> spareIn(heap, cacheIn.applyAsLong(heap)) >= LEAST_SPARE)
        .filter(heap -> memoryWith(heap, cacheIn.applyAsLong(heap)) <= memory)
        .map(heap -> heap / MEGABYTE)
        .findFirst();
  }

  /**
   * A reply is copied to a direct buffer to be sent, and replies may hold 5/8 of the spare heap.
   */
  private static long memoryWith(long heap, long cacheSize) {
    return memoryWithoutBuffers(heap) + spareIn(heap, cacheSize) / 8 * 5 + UNCOUNTED_BUFFERS;
  }

  /** The collector's own tables take up to a sixteenth of the heap's size. */
  private static long memoryWithoutBuffers(long heap) {
    return heap + heap / 16 + RUNTIME;
  }

  private static long spareIn(long heap, long cacheSize) {
    return heap - cacheSize / 4 * 5;
  }
}
