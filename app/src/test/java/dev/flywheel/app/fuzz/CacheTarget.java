package dev.flywheel.app.fuzz;

import java.io.IOException;

/** The cache's scanners validate little, yet a near miss of a cached read must not become a hit. */
public final class CacheTarget {
  private static CachedStore store;

  private CacheTarget() {}

  public static void fuzzerInitialize() throws IOException {
    store = CachedStore.underTarget();
  }

  public static void fuzzerTestOneInput(byte[] input) {
    store.read(input);
  }
}
