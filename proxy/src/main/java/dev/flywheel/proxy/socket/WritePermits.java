package dev.flywheel.proxy.socket;

import dev.flywheel.protocol.Call;
import dev.flywheel.protocol.Operation.Effect;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.partiql.StatementsRequest;
import dev.flywheel.protocol.request.ReturnValues;
import dev.flywheel.protocol.request.WriteOptions;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many writes that ask for an item back are at the backend at once. A write's reply is
 * never refused, since the client would repeat the write, so its memory must be certain beforehand.
 * Each permit stands for one item of the largest size. Thread-safe.
 */
public final class WritePermits {
  private static final int ITEM_BYTES = 400 * 1024;
  private static final int WAIT_SECONDS = 10;

  private final Queue<CompletableFuture<Boolean>> waiting = new ArrayDeque<>();
  private long free;

  WritePermits(long bytes) {
    this.free = Math.max(1, bytes / ITEM_BYTES);
  }

  static boolean areNeededBy(Request request) {
    if (request.call() instanceof Call.WriteItem one) {
      WriteOptions options = one.write().options();
      return options.returnValues() != ReturnValues.NONE || options.oldItemOnFailure();
    }
    return request.call() instanceof Call.Statements partiql
        && request.footprint().effect() == Effect.WRITES_ITEMS
        && partiql.statements().statements().stream()
            .anyMatch(StatementsRequest.Source::mayReturnItem);
  }

  /**
   * Completes with true when it is the caller's turn, and the caller must then {@link #release}.
   * Completes with false after too long a wait; a caller that gives up completes it so itself.
   */
  synchronized CompletableFuture<Boolean> acquire() {
    if (free > 0) {
      free--;
      return CompletableFuture.completedFuture(true);
    }
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    waiting.add(turn);
    var unused =
        turn.completeOnTimeout(false, WAIT_SECONDS, TimeUnit.SECONDS)
            .thenRun(() -> forgetIfRefused(turn));
    return turn;
  }

  void release() {
    CompletableFuture<Boolean> next;
    do {
      next = takeWaiterOrKeepPermit();
    } while (next != null && !next.complete(true));
  }

  private synchronized @Nullable CompletableFuture<Boolean> takeWaiterOrKeepPermit() {
    if (waiting.isEmpty()) {
      free++;
    }
    return waiting.poll();
  }

  private synchronized void forgetIfRefused(CompletableFuture<Boolean> turn) {
    if (!turn.join()) {
      waiting.removeIf(other -> other == turn);
    }
  }
}
