package dev.flywheel.cache.read;

import dev.flywheel.cache.entry.Entries;
import dev.flywheel.cache.entry.Entry;
import dev.flywheel.cache.entry.EntryKey;
import dev.flywheel.cache.stats.CacheStats;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Answers a read from its entry, or else from a fill. */
public final class ReadThrough extends Reader {
  private final Backend backend;
  private final Entries entries;
  private final Fills fills;
  private final Audit audit;
  private final HotKeys hotKeys;
  private final CacheStats stats;
  private final LongSupplier clock;

  public ReadThrough(
      Backend backend,
      Entries entries,
      Fills fills,
      Audit audit,
      HotKeys hotKeys,
      CacheStats stats,
      LongSupplier clock) {
    this.backend = backend;
    this.entries = entries;
    this.fills = fills;
    this.audit = audit;
    this.hotKeys = hotKeys;
    this.stats = stats;
    this.clock = clock;
  }

  @Override
  CompletableFuture<Reply> read(Read read) {
    String table = read.lookup().key().table().name();
    Entry entry = look(read.lookup(), read.request());
    if (entry != null) {
      return CompletableFuture.completedFuture(
          reply(read, entry, null).labelled(CacheOutcome.HIT, table));
    }
    Fills.Claim claim = fills.claim(read.lookup(), read.request().cacheControl().maxAgeNanos());
    return fills
        .await(claim, read.lookup(), read.capacity(), read.request())
        .thenCompose(result -> answer(read, result, claim.leads()))
        .thenApply(reply -> reply.labelled(CacheOutcome.MISS, table));
  }

  @Override
  CompletableFuture<Reply> read(Batch batch) {
    return new BatchRead(batch, backend, fills).run(lookup -> look(lookup, batch.request()));
  }

  /** Finds an entry and counts the look-up. A hit may start a refresh or an audit. */
  private @Nullable Entry look(Lookup lookup, Request request) {
    EntryKey key = lookup.key();
    long now = clock.getAsLong();
    Entry entry = entries.get(key, now, request.cacheControl().maxAgeNanos());
    hotKeys.sample(key);
    if (entry == null) {
      key.table().stats().misses.increment(key.kind());
      return null;
    }
    key.table().stats().hit(key.kind(), entry.halfUnits());
    if (entry.wantsRefresh(now)) {
      stats.refreshes.increment();
      Fills.Claim claim = fills.claim(lookup, CacheControl.ANY_AGE);
      var unused = fills.await(claim, lookup, ReturnConsumedCapacity.NONE, request);
    } else {
      audit.offer(lookup, entry);
    }
    return entry;
  }

  private CompletableFuture<Reply> answer(Read read, Fill.Result result, boolean led) {
    if (result.entry() != null) {
      read.lookup().key().table().stats().served(result.entry().halfUnits());
      return CompletableFuture.completedFuture(
          reply(read, result.entry(), led ? result.capacity() : null));
    }
    return result.failure() != null
        ? CompletableFuture.completedFuture(result.failure())
        : backend.handle(read.request());
  }

  private static Reply reply(Read read, Entry entry, byte @Nullable [] consumed) {
    byte[] body = read.shape(entry.body());
    if (read.capacity() != ReturnConsumedCapacity.NONE) {
      byte[] capacity =
          consumed != null ? consumed : CapacityField.zero(read.tableName(), read.capacity());
      body = CapacityField.add(body, capacity);
    }
    return Reply.of(200, body);
  }
}
