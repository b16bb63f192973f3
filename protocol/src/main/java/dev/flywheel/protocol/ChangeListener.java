package dev.flywheel.protocol;

/**
 * Hears of changes that no request through the listener made. Calls come from any thread, after the
 * change can be read, and must not block. Tables are given by name.
 */
public interface ChangeListener {
  void itemChanged(ItemChange change);

  /** Any item of the table may have changed, and so may its definition. */
  void tableChanged(String tableName);

  /** The table's changes are reported from now on. Any item may have changed until now. */
  default void reportsBegan(String tableName) {
    tableChanged(tableName);
  }
}
