package dev.flywheel.store;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Call;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.catalog.CatalogEditor;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.catalog.View;
import dev.flywheel.store.job.StoreParts;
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
  private final Features features;
  private final WriteOperations writes;
  private final Transactions transactions;
  private final StatementOperations statements;

  Dispatcher(StoreParts parts, RequestTokens tokens, Features features) {
    ItemWriter writer = parts.writer();
    this.ledger = parts.ledger();
    this.editor = parts.editor();
    this.clock = parts.clock();
    this.tables = parts.tables();
    this.features = features;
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
    String onlyTable = request.footprint().onlyTable();
    meter.concerns(onlyTable == null ? null : ledger.latestCatalog().find(onlyTable));
    if (request.call() instanceof Call.Invalid invalid) {
      throw invalid.error();
    }
    if (!onlyReads(operation)) {
      return write(request, meter);
    }
    try (View view = ledger.view()) {
      return read(request, view, meter);
    }
  }

  private ObjectNode read(Request request, View view, Meter meter) {
    Call call = request.call();
    if (call instanceof Call.GetItem item) {
      return GetOperations.get(item.get(), view, meter);
    } else if (call instanceof Call.BatchGetItem items) {
      return GetOperations.batch(items.batch(), view, meter);
    } else if (call instanceof Call.Query page) {
      return PageOperations.query(page.query(), view, meter);
    } else if (call instanceof Call.Scan page) {
      return PageOperations.scan(page.scan(), view, meter);
    } else if (call instanceof Call.TransactGetItems items) {
      return Transactions.transactGet(items.transaction(), view, meter);
    }
    return describe(request.operation(), request.json(), view, meter);
  }

  private ObjectNode write(Request request, Meter meter) {
    Call call = request.call();
    if (call instanceof Call.WriteItem item) {
      return writes.single(item.write(), meter);
    } else if (call instanceof Call.BatchWriteItem items) {
      return writes.batch(items.batch(), meter);
    } else if (call instanceof Call.TransactWriteItems items) {
      return transactions.transactWrite(items.transaction(), request.json(), meter);
    } else if (call instanceof Call.Statements partiql) {
      return switch (request.operation()) {
        case EXECUTE_STATEMENT -> statements.execute(partiql.statements(), meter);
        case BATCH_EXECUTE_STATEMENT -> statements.batch(partiql.statements(), meter);
        default -> statements.transaction(partiql.statements(), request.json(), meter);
      };
    }
    return manage(request.operation(), request.json());
  }

  private ObjectNode describe(Operation operation, JsonNode json, View view, Meter meter) {
    return switch (operation) {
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
      default -> features.describe(operation, new Parameters(json), view);
    };
  }

  private ObjectNode manage(Operation operation, JsonNode json) {
    return switch (operation) {
      case CREATE_TABLE -> tables.create(new Parameters(json));
      case DELETE_TABLE -> features.deleteTable(new Parameters(json));
      case UPDATE_TABLE ->
          TableUpdate.run(
              new Parameters(json), editor, features.replicaUpdates(new Parameters(json)));
      case UPDATE_TIME_TO_LIVE -> TimeToLiveOperations.update(new Parameters(json), editor);
      case TAG_RESOURCE -> TagOperations.tag(new Parameters(json), editor);
      case UNTAG_RESOURCE -> TagOperations.untag(new Parameters(json), editor);
      default -> features.manage(operation, new Parameters(json));
    };
  }
}
