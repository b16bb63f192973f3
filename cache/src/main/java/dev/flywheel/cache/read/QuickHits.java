package dev.flywheel.cache.read;

import dev.flywheel.cache.entry.Entries;
import dev.flywheel.cache.entry.Entry;
import dev.flywheel.cache.entry.EntryKey;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.cache.table.Tables;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The hit path: one pass over the request, one look-up, and the stored bytes.
 *
 * <p>It validates almost nothing, and need not: an entry exists only for a key that once came from
 * a fully valid request, and the key holds everything that validity depends on. Whatever it does
 * not recognise, and any hit that should start work in the background, it leaves to {@link Reads}.
 */
public final class QuickHits {
  private final Tables tables;
  private final Entries entries;
  private final Audit audit;
  private final HotKeys hotKeys;
  private final LongSupplier clock;

  public QuickHits(
      Tables tables, Entries entries, Audit audit, HotKeys hotKeys, LongSupplier clock) {
    this.tables = tables;
    this.entries = entries;
    this.audit = audit;
    this.hotKeys = hotKeys;
    this.clock = clock;
  }

  public @Nullable Reply answer(Request request) {
    Scanner scanned =
        switch (request.operation()) {
          case GET_ITEM -> ItemScanner.scan(request);
          case QUERY, SCAN -> PageScanner.scan(request);
          default -> null;
        };
    if (scanned == null) {
      return null;
    }
    CachedTable table = tables.find(scanned.tableName());
    EntryKey key = table == null ? null : scanned.key(table);
    if (key == null) {
      return null;
    }
    long now = clock.getAsLong();
    Entry entry = entries.get(key, now, request.cacheControl().maxAgeNanos());
    if (entry == null || entry.mayWantRefresh(now) || audit.isArmed()) {
      return null;
    }
    hotKeys.sample(key);
    key.table().stats().hit(key.kind(), entry.halfUnits());
    if (scanned.capacity() == ReturnConsumedCapacity.NONE) {
      return Reply.ok(entry.body(), CacheOutcome.HIT, key.table().name());
    }
    byte[] zero = CapacityField.zero(scanned.tableName(), scanned.capacity());
    byte[] body = CapacityField.add(entry.body(), zero);
    return Reply.ok(body, CacheOutcome.HIT, key.table().name());
  }
}
