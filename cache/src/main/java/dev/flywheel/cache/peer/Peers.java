package dev.flywheel.cache.peer;

import java.util.concurrent.CompletableFuture;

/**
 * The other caches in front of the same backend. Calls come from any thread, and must not block.
 */
public interface Peers {
  Peers NONE =
      new Peers() {
        private final CompletableFuture<?> ready = CompletableFuture.completedFuture(null);

        @Override
        public CompletableFuture<?> writing(long table) {
          return ready;
        }

        @Override
        public void publish(Notice notice) {}
      };

  /**
   * A write is about to be sent, and waits for the result, which must always come, and soon. If
   * this cache dies before it publishes the write, the others must know which table is uncertain.
   *
   * @param table as in {@link Notice#table}; everything's id if the write names no table
   */
  CompletableFuture<?> writing(long table);

  void publish(Notice notice);
}
