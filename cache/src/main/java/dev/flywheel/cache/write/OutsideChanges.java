package dev.flywheel.cache.write;

import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.range.KeyHints;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.schema.Tables;
import dev.flywheel.cache.stats.MissReason;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.Item;

/** Applies what TTL sweeps, stream records and operators say has changed. */
public final class OutsideChanges implements ChangeListener {
  private final Tables tables;
  private final Coherence coherence;
  private final ItemChanges changes;

  public OutsideChanges(Tables tables, Coherence coherence, ItemChanges changes) {
    this.tables = tables;
    this.coherence = coherence;
    this.changes = changes;
  }

  @Override
  public void itemChanged(ItemChange change) {
    CachedTable table = tables.find(change.tableName());
    if (table == null || !fits(change.key(), table)) {
      tableChanged(change.tableName());
      return;
    }
    Item after = change.newImage().item();
    try (ItemChanges.Batch batch = changes.batch(Caller.BACKGROUND)) {
      batch.reported(
          table,
          change.key(),
          new Image(change.newImage().known(), after == null ? null : ItemBytes.of(after)));
    }
  }

  @Override
  public void tableChanged(String tableName) {
    coherence.announce(Notice.Kind.INVALIDATE, Scope.named(tableName), 0);
    tables.recheck(tableName);
  }

  /**
   * Forgets an item, so that it is read again wherever it is or may be.
   *
   * @throws DynamoException if the key does not fit the table
   */
  public void evict(CachedTable table, Item primaryKey) {
    EntryKey key = table.itemKey(primaryKey);
    try (ItemChanges.Batch batch = changes.batch(Caller.BACKGROUND)) {
      batch.likely(table, primaryKey, key, Image.UNKNOWN, KeyHints.anyChange(primaryKey));
      batch.readNothingAhead();
    }
    coherence.history().note(key.id(), MissReason.FLUSHED);
  }

  private static boolean fits(Item key, CachedTable table) {
    try {
      var unused = Keys.check(table.schema().key(), key);
      return true;
    } catch (DynamoException ofAnotherSchema) {
      return false;
    }
  }
}
