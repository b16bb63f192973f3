package dev.flywheel.cache.write;

import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.cache.table.Tables;
import dev.flywheel.cache.write.Invalidator.Images;
import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.ItemChange;
import java.time.Duration;

/** Kills what TTL sweeps and stream records say has changed. */
public final class OutsideChanges implements ChangeListener {
  private final Tables tables;
  private final Invalidator invalidator;
  private final WriteThrough writeThrough;

  public OutsideChanges(Tables tables, Invalidator invalidator, WriteThrough writeThrough) {
    this.tables = tables;
    this.invalidator = invalidator;
    this.writeThrough = writeThrough;
  }

  @Override
  public void itemChanged(ItemChange change) {
    CachedTable table = tables.find(change.tableName());
    if (table == null || table.schema().key().values(change.key()) == null) {
      tableChanged(change.tableName());
      return;
    }
    writeThrough.reported(table, change.key(), change.newImage());
    invalidator.pages(table, change.key(), Duration.ZERO);
    Images images = new Images(change.oldImage(), change.newImage(), null);
    invalidator.indexes(table, change.key(), images, Duration.ZERO);
  }

  @Override
  public void tableChanged(String tableName) {
    invalidator.table(tableName, tables.find(tableName), Duration.ZERO);
    tables.recheck(tableName);
  }

  @Override
  public void everythingChanged() {
    tables.forgetAll();
    invalidator.everything(Duration.ZERO);
  }
}
