package dev.flywheel.protocol.table;

/** Hears which tables a cache serves. Calls come from any thread, and must not block. */
public interface TableListener {
  /** The table is used for the first time, or its schema has changed. */
  void tableSeen(TableSchema schema);

  void tableGone(String tableName);
}
