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

  /**
   * Whether an eventually consistent read, of a table or a global index, may lack a write that has
   * been acknowledged.
   */
  default boolean readsLag() {
    return false;
  }
}
