package dev.flywheel.proxy.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flywheel.protocol.Request;
import java.util.ArrayDeque;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many writes that ask for an item back are at the backend at once. A write's reply is
 * never refused, since the client would repeat the write, so its memory must be certain beforehand.
 * Each permit stands for one item of the largest size. Thread-safe.
 */
final class WritePermits {
  private static final int ITEM_BYTES = 400 * 1024;
  private static final int WAIT_SECONDS = 10;

  private final Queue<CompletableFuture<Boolean>> waiting = new ArrayDeque<>();
  private long free;

  WritePermits(long bytes) {
    this.free = Math.max(1, bytes / ITEM_BYTES);
  }

  /** Goes by the request's text, and may say yes needlessly. An escape could hide either word. */
  static boolean areNeededBy(Request request) {
    return switch (request.operation()) {
      case PUT_ITEM, UPDATE_ITEM, DELETE_ITEM -> mentions(text(request), "ReturnValues");
      case EXECUTE_STATEMENT, BATCH_EXECUTE_STATEMENT, EXECUTE_TRANSACTION -> {
        String text = text(request);
        yield mentions(text, "ReturnValues") || text.toUpperCase(Locale.ROOT).contains("RETURNING");
      }
      default -> false;
    };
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

  private static String text(Request request) {
    return new String(request.body(), ISO_8859_1);
  }

  private static boolean mentions(String text, String word) {
    return text.contains(word) || text.contains("\\u00");
  }
}
