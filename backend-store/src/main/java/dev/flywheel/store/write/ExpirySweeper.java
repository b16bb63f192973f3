package dev.flywheel.store.write;

import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.TableDefinition;
import dev.flywheel.store.disk.ItemCodec;
import dev.flywheel.store.index.ExpiryQueue;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Deletes expired items. It reads only the due part of a table's expiry queue. */
public final class ExpirySweeper {
  private static final int STEP_ITEMS = 100;
  private static final int STEP_BYTES = 4 * 1024 * 1024;

  /** DynamoDB takes an older time for a mistake, and keeps the item. */
  private static final long MAX_AGE_SECONDS = Duration.ofDays(5 * 365).toSeconds();

  private final Ledger ledger;
  private final ItemWriter writer;
  private final InstantSource clock;
  private final ChangeListener listener;

  /** The unread part of each queue, so that a step does not scan the rows just deleted. */
  private final Map<Integer, KeyRange> passes = new HashMap<>();

  public ExpirySweeper(
      Ledger ledger, ItemWriter writer, InstantSource clock, ChangeListener listener) {
    this.ledger = ledger;
    this.writer = writer;
    this.clock = clock;
    this.listener = listener;
  }

  /** Takes one short step for each table that has items due, and says whether any had. */
  public boolean step() {
    long now = clock.instant().getEpochSecond();
    Set<Integer> due = new HashSet<>();
    for (Table table : ledger.latestCatalog().tables().values()) {
      TableDefinition.TimeToLive ttl = table.definition().timeToLive();
      if (ttl != null && (passes.containsKey(ttl.id()) || table.earliestExpiry().get() < now)) {
        due.add(ttl.id());
        sweep(table, ttl, now);
      }
    }
    passes.keySet().retainAll(due);
    return !due.isEmpty();
  }

  private void sweep(Table table, TableDefinition.TimeToLive ttl, long now) {
    // A pass resets earliestExpiry before it reads the queue, and a writer lowers it only once its
    // entry can be read. So an entry that this pass misses is found by the next.
    KeyRange rest =
        passes.computeIfAbsent(
            ttl.id(),
            id ->
                ExpiryQueue.from(
                    ttl, Math.max(table.earliestExpiry().getAndSet(Long.MAX_VALUE), oldest(now))));
    List<ItemChange> deleted = new ArrayList<>();
    try {
      int[] visitedAndBytes = {0, 0};
      byte[] stop =
          ledger
              .latestRows()
              .scan(
                  rest,
                  true,
                  (key, value) -> {
                    if (ExpiryQueue.secondIn(key) >= now) {
                      return false;
                    }
                    visitedAndBytes[1] += delete(table, ItemCodec.decode(value), now, deleted);
                    return ++visitedAndBytes[0] < STEP_ITEMS && visitedAndBytes[1] < STEP_BYTES;
                  });
      if (stop != null && ExpiryQueue.secondIn(stop) < now) {
        passes.put(ttl.id(), rest.after(stop, true));
      } else {
        passes.remove(ttl.id());
        ExpiryQueue.announce(table, stop == null ? 0 : ExpiryQueue.secondIn(stop));
      }
    } finally {
      if (!deleted.isEmpty()) {
        ledger.synced().join();
        deleted.forEach(listener::itemChanged);
      }
    }
  }

  /** Deletes the item if it is still expired once it is locked, and returns the bytes freed. */
  private int delete(Table seen, Item key, long now, List<ItemChange> deleted) {
    return writer.write(
        catalog -> {
          Table table = catalog.find(seen.name(), seen.definition().id());
          return table == null ? List.of() : List.of(Target.ofKey(table, key));
        },
        (targets, commit) -> {
          for (Target target : targets) {
            TableDefinition.TimeToLive ttl = target.table().definition().timeToLive();
            Item item = commit.read(target);
            long expiry = ttl == null ? 0 : ExpiryQueue.expiryOf(ttl, item);
            if (item != null && expiry >= oldest(now) && expiry < now) {
              commit.addUnmetered(target, null);
              commit.write(true);
              deleted.add(new ItemChange(seen.name(), key, ItemChange.Image.ABSENT));
              return item.size();
            }
          }
          return 0;
        });
  }

  private static long oldest(long now) {
    return Math.max(1, now - MAX_AGE_SECONDS);
  }
}
