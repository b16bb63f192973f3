package dev.flywheel.store.partiql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.partiql.Statement;
import dev.flywheel.protocol.partiql.StatementsRequest;
import dev.flywheel.protocol.partiql.Where;
import dev.flywheel.protocol.request.ItemWrite;
import dev.flywheel.protocol.request.ReturnValues;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.catalog.View;
import dev.flywheel.store.read.ItemReader;
import dev.flywheel.store.transaction.Cancellation;
import dev.flywheel.store.transaction.Transactions;
import dev.flywheel.store.write.Change;
import dev.flywheel.store.write.ItemWriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** ExecuteStatement, BatchExecuteStatement and ExecuteTransaction. */
public final class StatementOperations {
  private final Ledger ledger;
  private final ItemWriter writer;
  private final Transactions transactions;

  public StatementOperations(Ledger ledger, ItemWriter writer, Transactions transactions) {
    this.ledger = ledger;
    this.writer = writer;
    this.transactions = transactions;
  }

  public ObjectNode execute(StatementsRequest request, Meter meter) {
    StatementsRequest.Source source = request.statements().get(0);
    Statement statement = source.parse();
    ObjectNode reply = Json.object();
    ArrayNode items = reply.putArray("Items");
    if (statement instanceof Statement.SelectFrom select) {
      meter.markOnlyRead();
      try (View view = ledger.view()) {
        SelectPages.read(select, request, view, meter, reply);
      }
    } else {
      write(statement, source, meter).ifPresent(item -> items.add(ValueJson.write(item)));
    }
    return request.returnConsumedCapacity().report(reply, meter.consumed(statement.tableName()));
  }

  /** Each statement succeeds or fails alone. */
  public ObjectNode batch(StatementsRequest request, Meter meter) {
    ObjectNode reply = Json.object();
    ArrayNode responses = reply.putArray("Responses");
    Map<Integer, Statement> statements = new LinkedHashMap<>();
    for (StatementsRequest.Source source : request.statements()) {
      ObjectNode response = responses.addObject();
      try {
        statements.put(responses.size() - 1, source.parse());
      } catch (DynamoException e) {
        response.set("Error", Cancellation.reasonFor(e));
      }
    }
    StatementChecks.requireUnmixed(
        statements.values(),
        "Read and write requests together in the same batch is not supported.");
    StatementChecks.requireDistinctWrites(statements.values(), ledger.latestCatalog());
    if (statements.values().stream().allMatch(Statement.SelectFrom.class::isInstance)) {
      meter.markOnlyRead();
    }
    try (View view = ledger.view()) {
      statements.forEach(
          (position, statement) -> {
            ObjectNode response =
                ((ObjectNode) responses.get(position)).put("TableName", statement.tableName());
            try {
              runOne(statement, request.statements().get(position), view, meter)
                  .ifPresent(item -> response.set("Item", ValueJson.write(item)));
            } catch (DynamoException e) {
              response.set("Error", Cancellation.reasonFor(e));
            }
          });
    }
    return request.returnConsumedCapacity().report(reply, meter.consumed());
  }

  public ObjectNode transaction(StatementsRequest request, JsonNode json, Meter meter) {
    List<Statement> statements = StatementChecks.parseTransaction(request, ledger.latestCatalog());
    StatementChecks.requireUnmixed(
        statements,
        "ExecuteTransaction API does not support both read and write operations in the same request.");
    ObjectNode reply = Json.object();
    ArrayNode responses = reply.putArray("Responses");
    if (statements.get(0) instanceof Statement.SelectFrom) {
      meter.markOnlyRead();
      List<Statement.SelectFrom> selects =
          statements.stream().map(Statement.SelectFrom.class::cast).toList();
      try (View view = ledger.view()) {
        Iterator<Optional<Item>> items =
            Transactions.read(selects, select -> readerOf(select, view, meter), view, meter)
                .iterator();
        for (Statement.SelectFrom select : selects) {
          ObjectNode response = responses.addObject();
          row(select, items.next()).ifPresent(row -> response.set("Item", ValueJson.write(row)));
        }
      }
    } else {
      List<Transactions.Action> actions = new ArrayList<>();
      for (int i = 0; i < statements.size(); i++) {
        actions.add(actionOf(statements.get(i), request.statements().get(i)));
      }
      transactions.write(
          actions, request.clientRequestToken(), json.path("TransactStatements"), meter);
    }
    return request.returnConsumedCapacity().report(reply, meter.consumed());
  }

  private Optional<Item> runOne(
      Statement statement, StatementsRequest.Source source, View view, Meter meter) {
    if (statement instanceof Statement.SelectFrom select) {
      Item item =
          readerOf(select, view, meter).read(view.rows(), meter, source.consistentRead(), 1);
      return row(select, Optional.ofNullable(item));
    }
    return write(statement, source, meter);
  }

  /** Returns what the statement's RETURNING clause asks for. */
  private Optional<Item> write(Statement statement, StatementsRequest.Source source, Meter meter) {
    if (statement instanceof Statement.Exists) {
      throw DynamoException.validation(
          "EXISTS can only be used in ExecuteTransaction write requests.");
    }
    try {
      Change change =
          writer.writeOne(
              meter,
              statement.tableName(),
              key -> statement.toWrite(key, source.oldItemOnFailure()));
      return Optional.ofNullable(change.returned());
    } catch (DynamoException e) {
      throw explain(statement, e);
    }
  }

  private static Transactions.Action actionOf(
      Statement statement, StatementsRequest.Source source) {
    return new Transactions.Action(
        statement.tableName(),
        key -> {
          ItemWrite write = statement.toWrite(key, source.oldItemOnFailure());
          if (write.returnValues() != ReturnValues.NONE) {
            throw DynamoException.validation(
                "RETURNING clause is not supported in ExecuteTransaction.");
          }
          return write;
        },
        error -> explain(statement, error));
  }

  private static DynamoException explain(Statement statement, DynamoException error) {
    return statement instanceof Statement.InsertInto
            && error.type() == ErrorType.CONDITIONAL_CHECK_FAILED
        ? new DynamoException(ErrorType.DUPLICATE_ITEM, "Duplicate primary key exists in table")
        : error;
  }

  private static ItemReader readerOf(Statement.SelectFrom select, View view, Meter meter) {
    Item key = Where.key(select.where(), meter.table(view.catalog(), select.tableName()).key());
    if (key == null || select.indexName() != null) {
      throw DynamoException.validation(
          "Select statements within a batch or a transaction must specify the primary key in the where clause.");
    }
    return ItemReader.of(view.catalog(), meter, select.tableName(), key);
  }

  private static Optional<Item> row(Statement.SelectFrom select, Optional<Item> item) {
    return item.filter(select.where()::test).map(select::project);
  }
}
