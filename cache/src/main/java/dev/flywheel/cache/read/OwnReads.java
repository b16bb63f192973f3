package dev.flywheel.cache.read;

import dev.flywheel.cache.fill.Unanswered;
import dev.flywheel.cache.forward.Threads;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.Unawaited;
import dev.flywheel.protocol.error.ErrorType;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Sends the client's own read where no fill answers it, so that a read which the backend would have
 * answered is answered. Its reply is never stored.
 */
public final class OwnReads {
  /** The backend's own deadline should come first, since it can say more about the cause. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  private final ReadServices cache;
  private final long patienceNanos;
  private final long deadlineNanos;
  private final Set<Wait> waits = ConcurrentHashMap.newKeySet(Threads.SPREAD_CAPACITY);

  /** A fill gets a quarter of the deadline to itself. */
  public OwnReads(ReadServices cache, Duration deadline) {
    this.cache = cache;
    patienceNanos = deadline.toNanos() / 4;
    deadlineNanos = deadline.plus(GRACE).toNanos() + patienceNanos;
  }

  /** Sends the own reads of clients whose fills are slow, and ends the waits that are overdue. */
  public void hurry() {
    long now = cache.now();
    for (Wait wait : waits) {
      if (now - wait.startedAt > deadlineNanos) {
        wait.answer(
            Reply.error(ErrorType.SERVICE_UNAVAILABLE, "The backend did not answer in time"));
      } else if (now - wait.startedAt > patienceNanos) {
        wait.fillIsSlow();
      }
    }
  }

  /** The client's request: as it came, or consistent if it might otherwise lack a recent write. */
  static Request requestFor(Read read) {
    return read.backendMayLag() ? read.consistently() : read.request;
  }

  /** Sends it in place of a fill. */
  CompletableFuture<Reply> send(Read read) {
    return cache
        .forwarder()
        .sendOnly(requestFor(read))
        .thenApply(
            reply -> {
              if (reply.isOk()) {
                read.countUncached();
              } else if (read.request.footprint().onlyTable() != null) {
                cache.tables().refused(read.table, reply);
              }
              return reply.labelled(CacheOutcome.MISS, read.tableLabel());
            });
  }

  /** Waits for a fill's answer, and sends the client's own read if that fails or is slow. */
  CompletableFuture<Reply> orElse(Read read, CompletableFuture<Reply> filled) {
    Wait wait = new Wait(read, cache.now());
    waits.add(wait);
    Unawaited.logFailureOf(filled.exceptionally(Unanswered::after).thenAccept(wait::fillEnded));
    return wait.answer;
  }

  /** One client's wait. */
  private final class Wait {
    final CompletableFuture<Reply> answer = new CompletableFuture<>();
    final long startedAt;
    private final Read read;
    private final CompletableFuture<Reply> own = new CompletableFuture<>();
    private final AtomicBoolean ownSent = new AtomicBoolean();

    Wait(Read read, long startedAt) {
      this.read = read;
      this.startedAt = startedAt;
    }

    void fillEnded(Reply reply) {
      if (reply.isOk()) {
        if (read.fillsConsistently()) {
          read.table.fillHealth().filled();
        }
        answer(reply);
      } else if (reply.equals(Unanswered.REPLY) || (reply.isTransient() && mayReadEventually())) {
        Unawaited.logFailureOf(sendOwn().thenAccept(this::answer));
      } else {
        answer(reply);
      }
    }

    void fillIsSlow() {
      if (!ownSent.get() && mayReadEventually()) {
        // If this fails too, the fill may yet succeed.
        Unawaited.logFailureOf(sendOwn().thenAccept(this::answerUnlessTransient));
      }
    }

    void answer(Reply reply) {
      waits.remove(this);
      answer.complete(reply.isOk() ? reply : reply.labelled(CacheOutcome.MISS, read.tableLabel()));
    }

    private void answerUnlessTransient(Reply reply) {
      if (!reply.isTransient()) {
        answer(reply);
      }
    }

    /** Strongly consistent reads can be down, or throttled, while eventual ones work. */
    private boolean mayReadEventually() {
      return read.fillsConsistently() && !read.backendMayLag();
    }

    private CompletableFuture<Reply> sendOwn() {
      if (ownSent.compareAndSet(false, true)) {
        Unawaited.logFailureOf(
            send(read)
                .thenAccept(
                    reply -> {
                      if (reply.isOk() && read.fillsConsistently()) {
                        read.table.fillHealth().failedAlone(cache.now());
                      }
                      own.complete(reply);
                    }));
      }
      return own;
    }
  }
}
