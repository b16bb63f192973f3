package dev.flywheel.cache.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.flywheel.cache.budget.Payer;
import dev.flywheel.cache.fill.Unanswered;
import dev.flywheel.cache.forward.Threads;
import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.range.Draft;
import dev.flywheel.cache.range.RangeFill;
import dev.flywheel.cache.range.RangeQuery;
import dev.flywheel.cache.range.Walk;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.ErrorType;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Answers one query from a fill of its whole page. Mostly the first fill is the answer. Recent
 * writes that it lacks can call for more: reading their items, reading further where their rows
 * have left, or waiting for a lagging index to show where a new row lies among tied ones.
 */
final class PageFill {
  /** Far more than the waits for the longest lag need. */
  private static final int MAX_ROUNDS = 40;

  private static final Duration FIRST_WAIT = Duration.ofMillis(10);
  private static final Duration LONGEST_WAIT = Duration.ofMillis(640);

  private final RangeRead read;
  private final ReadServices cache;
  private final long startedAt;
  private final Map<EntryKey, Entry> itemsRead = new HashMap<>();
  private Duration wait = FIRST_WAIT;
  private int rounds;

  PageFill(RangeRead read) {
    this.read = read;
    this.cache = read.cache;
    startedAt = cache.now();
  }

  CompletableFuture<Reply> start(RangeQuery rows, Payer payer) {
    Payer all =
        halfUnits -> {
          // What lies beyond the client's limit is for later reads, and upkeep pays for it.
          int beyond = (int) ((long) halfUnits * (rows.limit() - read.rows.limit()) / rows.limit());
          read.source.ranges().upkeep().spend(beyond * (read.fillsConsistently() ? 2 : 1));
          return payer.pay(halfUnits - beyond);
        };
    return cache
        .rangeFills()
        .send(read.table, read.source, read.query, rows, all, read.spending)
        .thenCompose(filled -> filled(filled, rows, payer));
  }

  CompletableFuture<Reply> join(RangeFill fill, RangeQuery rows) {
    return Threads.resume(fill.outcome(), read.request.caller())
        .thenCompose(filled -> filled(filled, rows, Payer.NOBODY));
  }

  private CompletableFuture<Reply> filled(RangeFill.Outcome filled, RangeQuery rows, Payer payer) {
    if (filled.hasPage()) {
      return draft(filled, rows);
    }
    if (!filled.reply().is(ErrorType.ACCESS_DENIED)) {
      return completedFuture(Unanswered.failure(filled.reply()));
    }
    // IAM may allow only the attributes that the client asked for.
    return new ExactPageRead(
            cache, read.request, read.table, read.source, read.query.page(), rows.scope())
        .fill(payer)
        .thenApply(
            reply -> {
              if (reply.isOk()) {
                read.source.denyWholeRows(cache.now());
              }
              return reply;
            });
  }

  private CompletableFuture<Reply> draft(RangeFill.Outcome filled, RangeQuery rows) {
    if (++rounds > MAX_ROUNDS) {
      return completedFuture(
          Reply.error(
              ErrorType.SERVICE_UNAVAILABLE,
              "Flywheel could not bring the page up to date with recent writes"));
    }
    return Threads.work(
            read.request.caller(),
            filled.reply().body().length / 4,
            () ->
                read.source.ranges().draft(read.rows, filled, itemsRead, startedAt, read.maxAge()))
        .thenCompose(
            draft -> {
              Walk page = draft.page();
              if (page != null) {
                return read.answer(page, CacheOutcome.MISS);
              }
              if (!draft.holes().isEmpty()) {
                return readHoles(draft.holes(), filled, rows);
              }
              return draft.awaited().isEmpty()
                  ? start(rows.further(rows.limit() + 4), Payer.NOBODY)
                  : await(draft.awaited(), rows);
            });
  }

  private CompletableFuture<Reply> readHoles(
      Set<EntryKey> holes, RangeFill.Outcome filled, RangeQuery rows) {
    return Threads.resume(
            cache
                .holeFills()
                .read(read.table, read.source.ranges(), holes, read.maxAge(), read.spending),
            read.request.caller())
        .thenCompose(
            outcome -> {
              itemsRead.putAll(outcome.read());
              if (outcome.failure() != null) {
                return completedFuture(outcome.failure());
              }
              // Keys that a busy backend left unprocessed are asked for again, after a pause.
              CompletableFuture<?> ready =
                  outcome.read().size() < holes.size() ? pause() : completedFuture(null);
              return ready.thenCompose(done -> draft(filled, rows));
            });
  }

  private CompletableFuture<Reply> await(List<Draft.AwaitedRow> awaited, RangeQuery rows) {
    CompletableFuture<Boolean> shown = completedFuture(true);
    if (read.source.isGlobalIndex() && cache.coherence().indexLagNanos() > 0) {
      // One after another: while the index lacks one, the later ones are not worth asking about.
      for (Draft.AwaitedRow row : awaited) {
        shown =
            shown.thenCompose(
                soFar ->
                    soFar
                        ? cache.rangeFills().probe(read.table, read.source, row, read.spending)
                        : completedFuture(false));
      }
    }
    return shown
        .thenCompose(all -> all ? completedFuture(null) : pause().thenApply(done -> null))
        .thenCompose(done -> start(rows, Payer.NOBODY));
  }

  private CompletableFuture<?> pause() {
    Duration time = wait;
    wait = wait.compareTo(LONGEST_WAIT) < 0 ? wait.multipliedBy(2) : wait;
    return Threads.resume(cache.delay().of(time), read.request.caller());
  }
}
