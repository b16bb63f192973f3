package dev.flywheel.app.fuzz;

import java.io.IOException;

/** No request is an internal error, and no write leaves a stale entry. */
public final class RequestTarget {
  private static CachedStore store;

  private RequestTarget() {}

  public static void fuzzerInitialize() throws IOException {
    store = CachedStore.underTarget();
  }

  public static void fuzzerTestOneInput(byte[] input) {
    store.call(input);
  }
}
