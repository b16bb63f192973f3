package dev.flywheel.store;

import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.ItemChange;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Passes each change on to everyone who listens. */
final class Listeners implements ChangeListener {
  private final List<ChangeListener> all = new CopyOnWriteArrayList<>();

  void add(ChangeListener listener) {
    all.add(listener);
  }

  @Override
  public void itemChanged(ItemChange change) {
    all.forEach(listener -> listener.itemChanged(change));
  }

  @Override
  public void tableChanged(String tableName) {
    all.forEach(listener -> listener.tableChanged(tableName));
  }
}
