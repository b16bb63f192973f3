package dev.flywheel.app.server;

import dev.flywheel.app.config.UserError;

/** How the heap is divided between the cache and everything else. */
public final class Heap {
  private static final long MEGABYTE = 1 << 20;

  private Heap() {}

  /** A comfortable heap: the collector's room beside the cache, and room for large requests. */
  public static long megabytesFor(long cacheSize) {
    return cacheSize / MEGABYTE * 5 / 4 + 320;
  }

  /** What a cache of this size leaves. Throws if the heap could not hold it when full. */
  static long spareBeside(long cacheSize) {
    long heap = Runtime.getRuntime().maxMemory();
    long most = Math.max(0, (heap - 32 * MEGABYTE) / 5 * 4);
    if (cacheSize > most) {
      throw new UserError(
          "--cache-size of %d MB does not fit a heap of %d MB: set at most %dMB, or give Java -Xmx%dm"
              .formatted(
                  cacheSize / MEGABYTE, heap / MEGABYTE, most / MEGABYTE, megabytesFor(cacheSize)));
    }
    return heap - cacheSize / 4 * 5;
  }
}
