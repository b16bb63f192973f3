package dev.flywheel.store;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.request.BatchGetItemRequest;
import dev.flywheel.protocol.request.BatchWriteItemRequest;
import dev.flywheel.protocol.request.DeleteItemRequest;
import dev.flywheel.protocol.request.GetItemRequest;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.protocol.request.PutItemRequest;
import dev.flywheel.protocol.request.QueryRequest;
import dev.flywheel.protocol.request.ScanRequest;
import dev.flywheel.protocol.request.StatementsRequest;
import dev.flywheel.protocol.request.TransactGetItemsRequest;
import dev.flywheel.protocol.request.UpdateItemRequest;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.catalog.CatalogEditor;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.catalog.View;
import dev.flywheel.store.partiql.StatementOperations;
import dev.flywheel.store.read.GetOperations;
import dev.flywheel.store.read.PageOperations;
import dev.flywheel.store.stream.ShardReader;
import dev.flywheel.store.stream.StreamDescriptions;
import dev.flywheel.store.table.TableOperations;
import dev.flywheel.store.table.TableUpdate;
import dev.flywheel.store.table.TagOperations;
import dev.flywheel.store.table.TimeToLiveOperations;
import dev.flywheel.store.transaction.RequestTokens;
import dev.flywheel.store.transaction.Transactions;
import dev.flywheel.store.write.ItemWriter;
import dev.flywheel.store.write.WriteOperations;
import java.time.InstantSource;

/** Hands each operation to the code that carries it out. */
final class Dispatcher {
  private final Ledger ledger;
  private final CatalogEditor editor;
  private final InstantSource clock;
  private final TableOperations tables;
  private final WriteOperations writes;
  private final Transactions transactions;
  private final StatementOperations statements;

  Dispatcher(
      Ledger ledger,
      CatalogEditor editor,
      ItemWriter writer,
      RequestTokens tokens,
      StoreSettings settings) {
    this.ledger = ledger;
    this.editor = editor;
    this.clock = settings.clock();
    this.tables = new TableOperations(editor, settings.enforceCapacity());
    this.writes = new WriteOperations(writer);
    this.transactions = new Transactions(writer, tokens);
    this.statements = new StatementOperations(ledger, writer, transactions);
  }

  /** Whether the operation works on the durable view alone, so that its reply need not wait. */
  static boolean onlyReads(Operation operation) {
    return switch (operation.effect()) {
      case READS_ITEMS, READS_STREAM, DESCRIBES, UNKNOWN -> true;
      case WRITES_ITEMS, RUNS_STATEMENTS, ALTERS_TABLE, ADMINISTERS -> false;
    };
  }

  ObjectNode run(Request request, Meter meter) {
    Operation operation = request.operation();
    if (operation == Operation.UNKNOWN) {
      throw new DynamoException(ErrorType.UNKNOWN_OPERATION, "The operation is unknown");
    }
    meter.concerns(ledger.latestCatalog().find(request.json().path("TableName").asText("")));
    if (!onlyReads(operation)) {
      return write(operation, request.json(), meter);
    }
    try (View view = ledger.view()) {
      return read(operation, request.json(), view, meter);
    }
  }

  private ObjectNode read(Operation operation, JsonNode json, View view, Meter meter) {
    return switch (operation) {
      case GET_ITEM -> GetOperations.get(GetItemRequest.parse(json), view, meter);
      case BATCH_GET_ITEM -> GetOperations.batch(BatchGetItemRequest.parse(json), view, meter);
      case QUERY -> PageOperations.query(QueryRequest.parse(json), view, meter);
      case SCAN -> PageOperations.scan(ScanRequest.parse(json), view, meter);
      case TRANSACT_GET_ITEMS ->
          Transactions.transactGet(TransactGetItemsRequest.parse(json), view, meter);
      case DESCRIBE_TABLE -> TableOperations.describe(new Parameters(json), view.catalog());
      case LIST_TABLES -> TableOperations.list(new Parameters(json), view.catalog());
      case DESCRIBE_LIMITS -> TableOperations.limits();
      case DESCRIBE_TIME_TO_LIVE ->
          TimeToLiveOperations.describe(new Parameters(json), view.catalog());
      case LIST_TAGS_OF_RESOURCE -> TagOperations.list(new Parameters(json), view.catalog());
      case LIST_STREAMS -> StreamDescriptions.list(new Parameters(json), view.catalog());
      case DESCRIBE_STREAM -> StreamDescriptions.describe(new Parameters(json), view.catalog());
      case GET_SHARD_ITERATOR -> ShardReader.iterator(new Parameters(json), view, clock.millis());
      case GET_RECORDS -> ShardReader.records(new Parameters(json), view, clock.millis(), meter);
      default -> throw unsupported(operation);
    };
  }

  private ObjectNode write(Operation operation, JsonNode json, Meter meter) {
    return switch (operation) {
      case PUT_ITEM -> writes.single(PutItemRequest.parse(json), meter);
      case UPDATE_ITEM -> writes.single(UpdateItemRequest.parse(json), meter);
      case DELETE_ITEM -> writes.single(DeleteItemRequest.parse(json), meter);
      case BATCH_WRITE_ITEM -> writes.batch(BatchWriteItemRequest.parse(json), meter);
      case TRANSACT_WRITE_ITEMS -> transactions.transactWrite(json, meter);
      case EXECUTE_STATEMENT -> statements.execute(StatementsRequest.parse(operation, json), meter);
      case BATCH_EXECUTE_STATEMENT ->
          statements.batch(StatementsRequest.parse(operation, json), meter);
      case EXECUTE_TRANSACTION ->
          statements.transaction(StatementsRequest.parse(operation, json), json, meter);
      case CREATE_TABLE -> tables.create(new Parameters(json));
      case DELETE_TABLE -> tables.delete(new Parameters(json));
      case UPDATE_TABLE -> TableUpdate.run(new Parameters(json), editor);
      case UPDATE_TIME_TO_LIVE -> TimeToLiveOperations.update(new Parameters(json), editor);
      case TAG_RESOURCE -> TagOperations.tag(new Parameters(json), editor);
      case UNTAG_RESOURCE -> TagOperations.untag(new Parameters(json), editor);
      default -> throw unsupported(operation);
    };
  }

  private static DynamoException unsupported(Operation operation) {
    return new DynamoException(
        ErrorType.UNKNOWN_OPERATION,
        "Flywheel's bundled store does not support " + operation.wireName());
  }
}
