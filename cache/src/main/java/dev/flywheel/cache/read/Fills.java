package dev.flywheel.cache.read;

import dev.flywheel.cache.entry.Entries;
import dev.flywheel.cache.entry.Entry;
import dev.flywheel.cache.entry.EntryKey;
import dev.flywheel.cache.entry.Lifetimes;
import dev.flywheel.cache.scope.Token;
import dev.flywheel.cache.scope.Tokens;
import dev.flywheel.cache.stats.CacheStats;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.cache.table.Tables;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.error.ErrorType;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** The fills under way. Concurrent misses on one key share one, and every one ends. */
public final class Fills {
  /** The backend's own deadline should come first, since it can say more about the cause. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  private final Backend backend;
  private final Tables tables;
  private final Entries entries;
  private final Tokens tokens;
  private final Lifetimes lifetimes;
  private final CacheStats stats;
  private final long deadlineNanos;
  private final LongSupplier clock;

  private final ConcurrentHashMap<EntryKey, Fill> latest = new ConcurrentHashMap<>();
  private final Set<Fill> underWay = ConcurrentHashMap.newKeySet();

  /** A reader's part in a fill. If it leads, it must see to it that the fill is finished. */
  record Claim(Fill fill, boolean leads) {}

  public Fills(
      Backend backend,
      Tables tables,
      Entries entries,
      Tokens tokens,
      Lifetimes lifetimes,
      CacheStats stats,
      Duration deadline,
      LongSupplier clock) {
    this.backend = backend;
    this.tables = tables;
    this.entries = entries;
    this.tokens = tokens;
    this.lifetimes = lifetimes;
    this.stats = stats;
    this.deadlineNanos = deadline.plus(GRACE).toNanos();
    this.clock = clock;
  }

  /** Joins the fill that suits this reader, or starts one. */
  Claim claim(Lookup lookup, long maxAge) {
    long now = clock.getAsLong();
    Fill[] started = new Fill[1];
    Fill fill =
        latest.compute(
            lookup.key(),
            (key, other) -> {
              if (other != null && other.suits(now, maxAge)) {
                return other;
              }
              started[0] = start(lookup, now);
              return started[0];
            });
    boolean leads = fill == started[0];
    if (leads) {
      // The last fill may have ended between the reader's miss and now.
      Entry arrived = entries.peek(lookup.key());
      if (arrived != null && arrived.isYoungerThan(maxAge, now) && !arrived.isNearExpiry(now)) {
        close(fill, new Fill.Result(arrived, null, null));
        leads = false;
      }
    }
    if (!leads) {
      stats.sharedFills.increment();
    }
    return new Claim(fill, leads);
  }

  /** Starts a fill that nobody can join. */
  Fill start(Lookup lookup, long now) {
    Token token = tokens.take(lookup.scope());
    Fill fill = new Fill(lookup.key(), token, now, lifetimes.expiry(lookup.key(), token, now));
    underWay.add(fill);
    return fill;
  }

  /** Sends the fill's request, if this reader leads it. */
  CompletableFuture<Fill.Result> await(
      Claim claim, Lookup lookup, ReturnConsumedCapacity asked, Request cause) {
    Fill fill = claim.fill();
    if (claim.leads()) {
      var unused =
          backend
              .handle(lookup.fill(asked).onBehalfOf(cause))
              .thenApply(reply -> read(fill, lookup, reply))
              .exceptionally(unreadable -> Fill.Result.UNANSWERED)
              .thenAccept(result -> finish(fill, result));
    }
    return fill.result;
  }

  /** Stores the result unless the fill is dead, and hands it to the fill's readers. */
  void finish(Fill fill, Fill.Result result) {
    if (result.entry() != null) {
      entries.put(fill.key, result.entry());
    }
    close(fill, result);
  }

  /** Fails the fills that the backend has left unanswered for too long. */
  public void expire() {
    long now = clock.getAsLong();
    for (Fill fill : underWay) {
      if (now - fill.startedAt > deadlineNanos) {
        Reply late =
            Reply.error(ErrorType.SERVICE_UNAVAILABLE, "The backend did not answer in time");
        close(fill, Fill.Result.failed(late));
      }
    }
  }

  /** An error for a request that fits the schema suggests that the table has changed. */
  void refused(CachedTable table, Reply reply) {
    if (reply.is(ErrorType.RESOURCE_NOT_FOUND)) {
      tables.redefined(table.name());
    } else if (reply.is(ErrorType.VALIDATION)) {
      tables.recheck(table.name());
    }
  }

  private Fill.Result read(Fill fill, Lookup lookup, Reply reply) {
    CachedTable table = lookup.key().table();
    if (!reply.isOk()) {
      refused(table, reply);
      // Any other error may be about what we changed, as when IAM forbids reading a whole item.
      return reply.isTransient() || reply.is(ErrorType.RESOURCE_NOT_FOUND)
          ? Fill.Result.failed(reply)
          : Fill.Result.UNANSWERED;
    }
    Answer answer = Answer.of(reply, lookup.consistent());
    table.stats().spent(answer.spentHalfUnits());
    return new Fill.Result(fill.entry(answer.body(), answer.halfUnits()), null, answer.capacity());
  }

  private void close(Fill fill, Fill.Result result) {
    if (underWay.remove(fill)) {
      latest.remove(fill.key, fill);
      tokens.release(fill.token);
      fill.result.complete(result);
    }
  }
}
