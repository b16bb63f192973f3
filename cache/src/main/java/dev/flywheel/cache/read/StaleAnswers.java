package dev.flywheel.cache.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.flywheel.cache.fill.Unanswered;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Unawaited;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Answers a miss from what has expired, if its reader allows that and the backend fails or hangs.
 */
public final class StaleAnswers {
  private static final long LONGEST_PATIENCE = TimeUnit.SECONDS.toNanos(1);

  private final ReadServices cache;
  private final long patienceNanos;
  private final Set<Wait> waits = ConcurrentHashMap.newKeySet();

  public StaleAnswers(ReadServices cache, Duration deadline) {
    this.cache = cache;
    patienceNanos = Math.min(LONGEST_PATIENCE, deadline.toNanos() / 2);
  }

  /** Answers the reads that the backend has kept waiting. Their fills go on. */
  public void hurry() {
    long now = cache.now();
    for (Wait wait : List.copyOf(waits)) {
      if (now - wait.startedAt >= patienceNanos && waits.remove(wait)) {
        wait.read.request.caller().resume(() -> wait.answerStaleOr(null));
      }
    }
  }

  /** The backend's answer, or a stale one in place of its failure. */
  CompletableFuture<Reply> behind(Read read, CompletableFuture<Reply> fresh) {
    Wait wait = new Wait(read, cache.now());
    waits.add(wait);
    var unused = fresh.whenComplete(wait::ended);
    return wait.answer;
  }

  /** One client's wait. */
  private final class Wait {
    final CompletableFuture<Reply> answer = new CompletableFuture<>();
    final Read read;
    final long startedAt;

    Wait(Read read, long startedAt) {
      this.read = read;
      this.startedAt = startedAt;
    }

    void ended(Reply reply, @Nullable Throwable fault) {
      waits.remove(this);
      if (fault != null) {
        answer.completeExceptionally(fault);
      } else if (reply.isTransient() && !answer.isDone()) {
        read.request.caller().resume(() -> answerStaleOr(reply));
      } else {
        answer.complete(reply);
      }
    }

    /** Without a stale answer or a failure, the client goes on waiting. */
    void answerStaleOr(@Nullable Reply failure) {
      Unawaited.logFailureOf(
          completedFuture(read)
              .thenCompose(this::staleReply)
              .whenComplete(
                  (stale, bug) -> {
                    Reply reply = stale != null && stale.isOk() ? stale : failure;
                    if (reply != null) {
                      answer.complete(reply);
                    }
                  }));
    }

    private CompletableFuture<Reply> staleReply(Read asked) {
      Body body = asked.stale(cache.now());
      return body == null
          ? completedFuture(Unanswered.REPLY)
          : asked.reply(body, CacheOutcome.STALE);
    }
  }
}
