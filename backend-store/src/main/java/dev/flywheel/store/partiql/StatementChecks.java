package dev.flywheel.store.partiql;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.partiql.Statement;
import dev.flywheel.protocol.partiql.StatementsRequest;
import dev.flywheel.protocol.partiql.Where;
import dev.flywheel.protocol.request.BatchGetItemRequest;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What refuses a whole batch or transaction before any of its statements runs. */
final class StatementChecks {
  private StatementChecks() {}

  static List<Statement> parseTransaction(StatementsRequest request, Catalog catalog) {
    List<Statement> statements = new ArrayList<>();
    for (StatementsRequest.Source source : request.statements()) {
      try {
        Statement statement = source.parse();
        if (statement instanceof Statement.Exists exists) {
          requireConditionBesidesKey(exists, catalog);
        }
        statements.add(statement);
      } catch (DynamoException e) {
        throw e.within("Validation failed in TransactStatements[" + statements.size() + "]: ", "");
      }
    }
    return statements;
  }

  static void requireUnmixed(Collection<Statement> statements, String message) {
    if (statements.stream().map(Statement.SelectFrom.class::isInstance).distinct().count() > 1) {
      throw DynamoException.validation(message);
    }
  }

  static void requireDistinctWrites(Collection<Statement> statements, Catalog catalog) {
    Set<List<Object>> seen = new HashSet<>();
    for (Statement statement : statements) {
      Table table = catalog.find(statement.tableName());
      Item key = table == null ? null : statement.writtenKey(table.key());
      if (table != null && key != null && !seen.add(List.of(table, key))) {
        throw BatchGetItemRequest.duplicateKeys();
      }
    }
  }

  private static void requireConditionBesidesKey(Statement.Exists exists, Catalog catalog) {
    Table table = catalog.find(exists.tableName());
    Item key = table == null ? null : Where.key(exists.where(), table.key());
    if (key != null && exists.where().conjuncts().size() == key.attributes().size()) {
      throw DynamoException.validation(
          "EXISTS() must contain a single item read with additional condition");
    }
  }
}
