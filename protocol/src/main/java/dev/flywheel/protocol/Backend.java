package dev.flywheel.protocol;

import java.util.concurrent.CompletableFuture;

/** Anything that answers DynamoDB requests: the store, a remote upstream, or a cache on either. */
@FunctionalInterface
public interface Backend {
  /**
   * Answers a request without blocking the caller.
   *
   * <p>The future always completes, and never exceptionally: a failure is an error reply. It may be
   * complete on return, as a hit is, or complete later on any thread.
   */
  CompletableFuture<Reply> handle(Request request);

  /** Whether a global index may show a write only some time after it was acknowledged. */
  default boolean indexesLag() {
    return false;
  }
}
