package dev.flywheel.store;

import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.ItemChange;
import java.util.List;

/** Adds what it hears to two lists. */
public record RecordingListener(List<ItemChange> items, List<String> tables)
    implements ChangeListener {
  @Override
  public void itemChanged(ItemChange change) {
    items.add(change);
  }

  @Override
  public void tableChanged(String tableName) {
    tables.add(tableName);
  }
}
