package dev.flywheel.store.index;

import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.store.catalog.CatalogEditor;
import dev.flywheel.store.catalog.IndexDefinition;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.TableDefinition;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.ItemCodec;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.partition.HashRange;
import dev.flywheel.store.partition.Partition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Gives a table's older items their entries in a new global index or expiry queue. Writers maintain
 * both from the moment they are defined, so the backfill visits each item once, under its
 * partition's lock. Its progress is saved in the batch that holds the entries, and outlives a
 * crash.
 */
public final class Backfill {
  private static final int STEP_ITEMS = 256;
  private static final int STEP_BYTES = 1024 * 1024;

  private final Ledger ledger;
  private final CatalogEditor editor;
  private final ChangeListener listener;

  public Backfill(Ledger ledger, CatalogEditor editor, ChangeListener listener) {
    this.ledger = ledger;
    this.editor = editor;
    this.listener = listener;
  }

  /** Takes one short step for each table that needs one, and says whether any did. */
  public boolean step() {
    boolean busy = false;
    for (Table table : ledger.latestCatalog().tables().values()) {
      for (IndexDefinition index : table.definition().indexes()) {
        if (index.backfilling()) {
          busy = true;
          fill(table, index);
        }
      }
      TableDefinition.TimeToLive ttl = table.definition().timeToLive();
      if (ttl != null && ttl.backfilling()) {
        busy = true;
        fill(table, ttl);
      }
    }
    return busy;
  }

  private void fill(Table table, IndexDefinition index) {
    boolean done =
        advance(
            table,
            index.id(),
            (item, batch) -> {
              IndexEntry entry = IndexEntry.of(table, index, item);
              if (entry != null && ledger.latestRows().get(entry.rowKey()) == null) {
                new IndexChange(index, null, entry)
                    .addTo(batch, table, HashRange.slotOf(table.rowKey(item)));
              }
            });
    IndexDefinition filled = index.with(index.throughput(), false);
    if (done
        && editor.alterIfCurrent(table, d -> d.indexes.set(d.indexes.indexOf(index), filled))) {
      ledger.synced().join();
      listener.tableChanged(table.name());
    }
  }

  private void fill(Table table, TableDefinition.TimeToLive ttl) {
    List<Long> seconds = new ArrayList<>();
    if (advance(
        table,
        ttl.id(),
        (item, batch) -> seconds.add(ExpiryQueue.move(batch, table, null, item)))) {
      // Have the whole queue swept: a sweep of an earlier queue may have reset the earliest expiry.
      seconds.add(1L);

      TableDefinition.TimeToLive filled =
          new TableDefinition.TimeToLive(ttl.id(), ttl.attribute(), false);
      editor.alterIfCurrent(table, draft -> draft.timeToLive = filled);
    }
    seconds.forEach(second -> ExpiryQueue.announce(table, second));
  }

  /** Visits some items of one partition. Returns true once the table has none left. */
  private boolean advance(Table table, int owner, BiConsumer<Item, Batch> addEntry) {
    byte[] placeKey = Keyspace.BACKFILL.of(owner).bytes();
    byte[] place = ledger.latestRows().get(placeKey);
    KeyRange all = Keyspace.ITEMS.of(table.definition().id()).range();
    KeyRange rest = place == null ? all : all.after(place, true);
    byte[] first = ledger.latestRows().scan(rest, true, (key, value) -> false);
    if (first == null) {
      return true;
    }
    Partition partition = table.partitionAt(HashRange.slotOf(first));
    return Partition.locking(
        List.of(partition),
        () -> {
          if (ledger.latestCatalog().holds(table)) {
            Batch batch = new Batch();
            batch.put(placeKey, pass(new KeyRange(first, rest.to()), partition, batch, addEntry));
            ledger.write(batch);
          }
          return false;
        });
  }

  /** Returns the last key visited. */
  private byte[] pass(
      KeyRange rest, Partition partition, Batch batch, BiConsumer<Item, Batch> addEntry) {
    List<byte[]> passed = new ArrayList<>(List.of(rest.from()));
    int[] bytes = {0};
    ledger
        .latestRows()
        .scan(
            rest,
            true,
            (key, value) -> {
              if (HashRange.slotOf(key) >= partition.range().toSlot()) {
                return false;
              }
              addEntry.accept(ItemCodec.decode(value), batch);
              passed.add(key);
              bytes[0] += value.length;
              return passed.size() < STEP_ITEMS && bytes[0] < STEP_BYTES;
            });
    return passed.get(passed.size() - 1);
  }
}
