package dev.flywheel.cache.write;

import dev.flywheel.cache.change.Change;
import dev.flywheel.cache.change.Image;
import dev.flywheel.cache.change.KeyHints;
import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.schema.Tables;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.Item;
import java.util.List;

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
      coherence.announce(Notice.Kind.WRITE, Scope.named(change.tableName()), 0);
      tables.recheck(change.tableName());
      return;
    }
    Item after = change.newImage().item();
    Image image = new Image(change.newImage().known(), after == null ? null : ItemBytes.of(after));
    apply(table, change.key(), image, Change.Source.STREAM);
  }

  @Override
  public void tableChanged(String tableName) {
    coherence.announce(Notice.Kind.INVALIDATE, Scope.named(tableName), 0);
    tables.recheck(tableName);
  }

  @Override
  public void reportsBegan(String tableName) {
    coherence.announce(Notice.Kind.INVALIDATE, Scope.named(tableName), Notice.AT_START);
  }

  /**
   * Forgets an item, so that it is read again wherever it is or may be.
   *
   * @throws DynamoException if the key does not fit the table
   */
  public void evict(CachedTable table, Item primaryKey) {
    apply(table, primaryKey, Image.UNKNOWN, Change.Source.OPERATOR);
  }

  private void apply(CachedTable table, Item primaryKey, Image image, Change.Source source) {
    Change.WholeKey key =
        new Change.WholeKey(
            table.itemKey(primaryKey),
            table.partitionKey(primaryKey),
            KeyHints.anyChange(primaryKey));
    changes.apply(table, List.of(new Change(key, image, source, null)), Caller.BACKGROUND);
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
