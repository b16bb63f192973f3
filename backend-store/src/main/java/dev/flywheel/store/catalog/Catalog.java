package dev.flywheel.store.catalog;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.table.TableNames;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * The tables by name, the streams by ARN and the other resources by id, at one moment. The maps are
 * never changed.
 */
public record Catalog(
    NavigableMap<String, Table> tables,
    NavigableMap<String, StreamDefinition> streams,
    NavigableMap<Integer, Resource> resources,
    int nextId,
    String region) {

  /** An ARN stands for a table only if it is that table's own. */
  public @Nullable Table find(String nameOrArn) {
    String name = TableNames.nameIn(nameOrArn);
    return !TableNames.isArn(nameOrArn) || nameOrArn.equals(Arns.table(region, name))
        ? tables.get(name)
        : null;
  }

  /** The table of this name, unless it is a later one than that with this id. */
  public @Nullable Table find(String name, int id) {
    Table table = tables.get(name);
    return table != null && table.definition().id() == id ? table : null;
  }

  /** With the error of an operation on backups. */
  public Table requireSource(String nameOrArn) {
    Table table = find(nameOrArn);
    if (table == null) {
      throw new DynamoException(ErrorType.TABLE_NOT_FOUND, "Table not found: " + nameOrArn);
    }
    return table;
  }

  /** With the error of an operation on items, to which a table that is being created is absent. */
  public Table require(String nameOrArn) {
    Table table = require(nameOrArn, "");
    if (table.definition().creating()) {
      throw notFound("");
    }
    return table;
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
      throw notFound(detail);
    }
    return table;
  }

  private static DynamoException notFound(String detail) {
    return new DynamoException(
        ErrorType.RESOURCE_NOT_FOUND, "Requested resource not found" + detail);
  }
}
