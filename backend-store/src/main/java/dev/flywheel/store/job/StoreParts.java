package dev.flywheel.store.job;

import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.store.catalog.CatalogEditor;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.TableDraft;
import dev.flywheel.store.table.TableOperations;
import dev.flywheel.store.write.ItemWriter;
import java.time.InstantSource;
import java.util.function.Consumer;

/** The parts of a store that its features work with. */
public record StoreParts(
    Ledger ledger,
    CatalogEditor editor,
    ItemWriter writer,
    TableOperations tables,
    InstantSource clock,
    ChangeListener listener,
    Background background) {
  /** Tells the cache in front of a change to a table, once that can be read. */
  public void announce(String tableName) {
    ledger.synced().join();
    listener.tableChanged(tableName);
  }

  /**
   * Changes a table, unless it has been deleted.
   *
   * @param id tells it from a later table of its name
   * @return whether it did
   */
  public boolean alter(String name, int id, Consumer<TableDraft> edit) {
    return editor.exclusively(
        catalog -> {
          Table table = catalog.find(name, id);
          return table != null && editor.alterIfCurrent(table, edit);
        });
  }
}
