package dev.flywheel.app.server;

import dev.flywheel.app.config.UserError;
import java.util.OptionalLong;

/** How the heap is divided between the cache and everything else. */
public final class Heap {
  private static final long MEGABYTE = 1 << 20;
  private static final long LEAST_SPARE = 64 * MEGABYTE;

  /** What the process needs beside its heap: code, threads and buffers. */
  private static final long OUTSIDE_MEGABYTES = 192;

  private Heap() {}

  /**
   * A comfortable heap: the collector's room beside the cache, and room for large requests. With no
   * cache, the launcher's default.
   */
  static long megabytesFor(long cacheSize) {
    return cacheSize == 0 ? 640 : cacheSize / MEGABYTE * 5 / 4 + 320;
  }

  /** As much of a comfortable heap as this memory allows, if that can hold the cache at all. */
  public static OptionalLong megabytesWithin(long memory, long cacheSize) {
    long heap = Math.min(megabytesFor(cacheSize), memory / MEGABYTE * 9 / 10 - OUTSIDE_MEGABYTES);
    return cacheSize < largestCacheIn(heap * MEGABYTE)
        ? OptionalLong.of(heap)
        : OptionalLong.empty();
  }

  /** What a cache of this size leaves. Throws if the heap could not hold it when full. */
  static long spareBeside(long cacheSize) {
    long heap = Runtime.getRuntime().maxMemory();
    long most = largestCacheIn(heap);
    if (cacheSize > most) {
      throw new UserError(
          "--cache-size of %d MB does not fit a heap of %d MB: set at most %dMB, or give Java -Xmx%dm"
              .formatted(
                  cacheSize / MEGABYTE, heap / MEGABYTE, most / MEGABYTE, megabytesFor(cacheSize)));
    }
    return heap - cacheSize / 4 * 5;
  }

  private static long largestCacheIn(long heap) {
    return Math.max(0, (heap - LEAST_SPARE) / 5 * 4);
  }
}
