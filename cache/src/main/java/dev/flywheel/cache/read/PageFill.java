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
import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.result.ItemBytes;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Answers one query from a fill of its whole page. Mostly the first fill is the answer. Recent
 * writes that it lacks can call for more: reading their items, reading further where their rows
 * have left, or waiting for a lagging index to show where a new row lies among tied ones.
 */
final class PageFill {
  /** Far more than the waits for the longest lag need. */
  private static final int MAX_ROUNDS = 40;

  /** Reading further that has not helped by then is held up by writes, which need time. */
  private static final int ROUNDS_WITHOUT_PAUSE = 4;

  /** Once an index shows this many of the newest rows, it is taken to show the older ones. */
  private static final int MAX_PROBES = 8;

  /** Laying a change over a page is about as much work as copying this many bytes. */
  private static final int BYTES_PER_CHANGE = 200;

  private static final Duration FIRST_WAIT = Duration.ofMillis(10);
  private static final Duration LONGEST_WAIT = Duration.ofMillis(640);

  private final RangeRead read;
  private final ReadServices cache;
  private final long startedAt;
  private final Map<EntryKey, Entry> itemsRead = new HashMap<>();
  private Duration wait = FIRST_WAIT;
  private int rounds;
  private @Nullable Reply tableFailure;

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
      if (read.maxAge() != CacheControl.ANY_AGE && read.source.equals(read.table.base())) {
        filled.forEachRow(this::discardIfDifferent);
      }
      return draft(filled, rows);
    }
    if (!filled.reply().is(ErrorType.ACCESS_DENIED)) {
      return completedFuture(Unanswered.failure(filled.reply()));
    }
    // IAM may allow only the attributes that the client asked for.
    return new ExactPageRead(
            cache,
            read.request,
            read.table,
            read.source,
            read.query.page(),
            read.shape,
            rows.scope())
        .fill(payer)
        .thenApply(
            reply -> {
              if (reply.isOk()) {
                read.source.denyWholeRows(cache.now());
              }
              return reply;
            });
  }

  /** A client asked for fresh rows, so an older entry must not be served to anyone after them. */
  private void discardIfDifferent(EntryKey key, ItemBytes row) {
    Entry entry = cache.entries().peek(key);
    if (entry != null && !ItemBytes.same(entry.item(), row)) {
      entry.evidence().discard();
    }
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
            filled.reply().body().length / 4 + filled.changeCount() * BYTES_PER_CHANGE,
            () ->
                read.source
                    .ranges()
                    .draft(
                        read.rows,
                        filled,
                        itemsRead,
                        tableFailure == null,
                        startedAt,
                        read.maxAge()))
        .thenCompose(
            draft -> {
              Walk page = draft.page();
              if (page != null) {
                return read.answer(page, CacheOutcome.MISS);
              }
              if (!draft.holes().isEmpty()) {
                return tableFailure != null
                    ? completedFuture(tableFailure)
                    : readHoles(draft.holes(), filled, rows);
              }
              return draft.awaited().isEmpty() ? readFurther(rows) : await(draft.awaited(), rows);
            });
  }

  private CompletableFuture<Reply> readFurther(RangeQuery rows) {
    CompletableFuture<?> ready = rounds > ROUNDS_WITHOUT_PAUSE ? pause() : completedFuture(null);
    return ready.thenCompose(done -> start(rows.further(rows.limit() + 4), Payer.NOBODY));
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
                tableFailure = outcome.failure();
                return draft(filled, rows); // The page may do without them.
              }
              // Keys that a busy backend left unprocessed are asked for again, after a pause.
              CompletableFuture<?> ready =
                  outcome.read().size() < holes.size() ? pause() : completedFuture(null);
              return ready.thenCompose(done -> draft(filled, rows));
            });
  }

  private CompletableFuture<Reply> await(List<Draft.AwaitedRow> awaited, RangeQuery rows) {
    boolean lags = read.source.isGlobalIndex() && cache.coherence().indexLagNanos() > 0;
    return (lags ? probe(awaited) : completedFuture(true))
        .thenCompose(shown -> shown ? completedFuture(null) : pauseFor(awaited))
        .thenCompose(done -> start(rows, Payer.NOBODY));
  }

  private CompletableFuture<@Nullable Void> pauseFor(List<Draft.AwaitedRow> awaited) {
    // If they have been written since we read them, the index may never show what we wait for.
    awaited.forEach(row -> itemsRead.remove(row.item()));
    return pause().thenApply(done -> null);
  }

  /** The newest row goes first: while the index lacks it, the others are not worth asking about. */
  private CompletableFuture<Boolean> probe(List<Draft.AwaitedRow> awaited) {
    int probed = Math.min(awaited.size(), MAX_PROBES);
    return probeAll(awaited.subList(0, 1))
        .thenCompose(shown -> shown ? probeAll(awaited.subList(1, probed)) : completedFuture(false))
        .thenApply(
            shown -> {
              if (shown) {
                awaited.stream().skip(probed).forEach(row -> row.takeAsShown(cache.now()));
              }
              return shown;
            });
  }

  private CompletableFuture<Boolean> probeAll(List<Draft.AwaitedRow> rows) {
    CompletableFuture<Boolean> all = completedFuture(true);
    for (Draft.AwaitedRow row : rows) {
      all =
          all.thenCombine(
              cache.rangeFills().probe(read.table, read.source, row, read.spending),
              Boolean::logicalAnd);
    }
    return all;
  }

  private CompletableFuture<?> pause() {
    Duration time = wait;
    wait = wait.compareTo(LONGEST_WAIT) < 0 ? wait.multipliedBy(2) : wait;
    return Threads.resume(cache.delay().of(time), read.request.caller());
  }
}
