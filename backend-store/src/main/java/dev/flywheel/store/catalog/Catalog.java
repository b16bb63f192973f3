package dev.flywheel.store.catalog;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/** The tables by name and the streams by ARN, at one moment. The maps are never changed. */
public record Catalog(
    NavigableMap<String, Table> tables,
    NavigableMap<String, StreamDefinition> streams,
    int nextId) {

  /** An ARN stands for a table only if it is that table's own. */
  public @Nullable Table find(String nameOrArn) {
    String prefix = TableDefinition.ARN_PREFIX;
    return tables.get(
        nameOrArn.startsWith(prefix) ? nameOrArn.substring(prefix.length()) : nameOrArn);
  }

  /** With the error of an operation on items. */
  public Table require(String nameOrArn) {
    return require(nameOrArn, "");
  }

  /** With the error of an operation on tables, which names the table. */
  public Table requireNamed(String nameOrArn) {
    return require(nameOrArn, ": Table: " + nameOrArn + " not found");
  }

  /** Whether this version of the table is the catalog's. */
  public boolean holds(Table table) {
    return table.equals(tables.get(table.name()));
  }

  private Table require(String nameOrArn, String detail) {
    Table table = find(nameOrArn);
    if (table == null) {
      throw new DynamoException(
          ErrorType.RESOURCE_NOT_FOUND, "Requested resource not found" + detail);
    }
    return table;
  }
}
