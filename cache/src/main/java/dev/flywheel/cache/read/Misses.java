package dev.flywheel.cache.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.flywheel.cache.fill.Unanswered;
import dev.flywheel.cache.forward.Threads;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.Unawaited;
import dev.flywheel.protocol.capacity.CapacityUnits;
import dev.flywheel.protocol.error.ErrorType;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sees each miss through to an answer: that of its fill, or else of the client's own read, or else
 * one that has expired.
 */
public final class Misses {
  /** The backend's own deadline should come first, since it can say more about the cause. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  private static final long LONGEST_STALE_WAIT = TimeUnit.SECONDS.toNanos(1);

  private final ReadServices cache;
  private final long deadlineNanos;
  private final long staleWaitNanos;
  private final Set<Wait> waits = ConcurrentHashMap.newKeySet(Threads.SPREAD_CAPACITY);

  /** A fill and the client's own read may each take until the deadline. */
  public Misses(ReadServices cache, Duration deadline) {
    this.cache = cache;
    deadlineNanos = deadline.multipliedBy(2).plus(GRACE).toNanos();
    staleWaitNanos = Math.min(LONGEST_STALE_WAIT, deadline.toNanos() / 2);
  }

  /** Answers the reads that the backend has kept waiting too long. Their fills go on. */
  public void hurry() {
    long now = cache.now();
    for (Wait wait : waits) {
      if (now - wait.startedAt > deadlineNanos) {
        wait.end(Reply.error(ErrorType.SERVICE_UNAVAILABLE, "The backend did not answer in time"));
      } else if (wait.triesStale && now - wait.startedAt >= staleWaitNanos) {
        wait.triesStale = false;
        wait.answerStaleOr(null);
      }
    }
  }

  CompletableFuture<Reply> answer(Read read) {
    Wait wait = new Wait(read);
    waits.add(wait);
    Unawaited.logFailureOf(
        completedFuture(read)
            .thenCompose(Read::fill)
            .exceptionally(Unanswered::after)
            .thenCompose(
                filled ->
                    filled.equals(Unanswered.REPLY)
                        ? ownRead(read)
                        : orEventually(read, filled, wait.startedAt))
            .thenAccept(wait::end));
    return wait.answer;
  }

  /** Sends the client's own read, strongly consistent if it must be. Its reply is never stored. */
  CompletableFuture<Reply> ownRead(Read read) {
    var unused = read.spending.takeExtraCall();
    long sentAt = cache.now();
    return read.needsStrongRead()
        ? send(read, read.consistently(), true)
            .thenCompose(reply -> orEventually(read, reply, sentAt))
        : send(read, read.request, false);
  }

  /** Strongly consistent reads can be down, or throttled, while the client's own would work. */
  private CompletableFuture<Reply> orEventually(Read read, Reply reply, long sentAt) {
    if (!reply.isTransient() || !read.needsStrongRead()) {
      return completedFuture(reply);
    }
    return send(read, read.request, false)
        .thenCompose(own -> own.isOk() ? stronglyAgain(read, own, sentAt) : completedFuture(own));
  }

  /** The backend answers, so the strong read may have failed by chance. If not, this must do. */
  private CompletableFuture<Reply> stronglyAgain(Read read, Reply eventual, long firstSentAt) {
    if (!read.spending.takeRetry(cache.now() - firstSentAt)) {
      return completedFuture(eventual.withDetail(Reply.MAY_LACK_WRITES));
    }
    return send(read, read.consistently(), true)
        .thenCompose(
            reply ->
                reply.isOk() ? completedFuture(reply) : stronglyAgain(read, eventual, firstSentAt));
  }

  private CompletableFuture<Reply> send(Read read, Request own, boolean strong) {
    return cache
        .sender()
        .send(read.table, own)
        .thenApply(
            reply -> {
              if (reply.isOk() && !own.cacheControl().noStore()) {
                int halfUnits = CapacityUnits.readHalves(reply.length());
                read.stats().served(halfUnits);
                read.stats().spent(strong ? 2 * halfUnits : halfUnits);
              }
              return reply.labelled(CacheOutcome.MISS, read.tableLabel());
            });
  }

  /** One client's wait. */
  private final class Wait {
    final CompletableFuture<Reply> answer = new CompletableFuture<>();
    final long startedAt = cache.now();
    private final Read read;
    private final boolean acceptsStale;

    /** Whether it has yet to look for a stale answer in place of a slow one. */
    volatile boolean triesStale;

    Wait(Read read) {
      this.read = read;
      // Before the fill, whose answer must be kept for as long as this client asks.
      acceptsStale = read.acceptsStale();
      triesStale = acceptsStale;
    }

    void end(Reply reply) {
      waits.remove(this);
      Reply labelled = reply.isOk() ? reply : reply.labelled(CacheOutcome.MISS, read.tableLabel());
      if (acceptsStale && reply.isTransient() && !answer.isDone()) {
        answerStaleOr(labelled);
      } else {
        answer.complete(labelled);
      }
    }

    /** Without a stale answer or a failure, the client goes on waiting. */
    void answerStaleOr(@Nullable Reply failure) {
      Unawaited.logFailureOf(
          CompletableFuture.supplyAsync(
                  () -> read.stale(cache.now()), read.request.caller()::resume)
              .thenCompose(
                  body ->
                      body == null
                          ? completedFuture(Unanswered.REPLY)
                          : read.reply(body, CacheOutcome.STALE))
              .whenComplete(
                  (stale, bug) -> {
                    Reply reply = stale != null && stale.isOk() ? stale : failure;
                    if (reply != null) {
                      answer.complete(reply);
                    }
                  }));
    }
  }
}
