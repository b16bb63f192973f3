package dev.flywheel.cache.write;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.cache.forward.KnownParameters;
import dev.flywheel.protocol.Call;
import dev.flywheel.protocol.Operation.Effect;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.partiql.Statement;
import dev.flywheel.protocol.request.BatchWriteItemRequest;
import dev.flywheel.protocol.request.DeleteItemRequest;
import dev.flywheel.protocol.request.ItemWrite;
import dev.flywheel.protocol.request.PutItemRequest;
import dev.flywheel.protocol.request.StatementsRequest;
import dev.flywheel.protocol.request.TransactWriteItemsRequest;
import dev.flywheel.protocol.request.UpdateItemRequest;
import dev.flywheel.protocol.table.KeySchema;
import java.util.List;
import java.util.function.Function;

/**
 * One item that a request acts on.
 *
 * @param write needs the key schema, since a statement does not say which attributes are its key
 */
record Target(String tableName, Function<KeySchema, ItemWrite> write) {
  /** Throws {@code DynamoException} if the request is not fully understood. */
  static List<Target> allOf(Request request) {
    boolean partiql = request.operation().effect() == Effect.RUNS_STATEMENTS;
    List<Statement> statements = partiql ? statementsOf(request) : List.of();
    if (partiql && statements.stream().noneMatch(Statement::writes)) {
      return List.of();
    }
    JsonNode json = KnownParameters.of(request);
    return switch (request.operation()) {
      case PUT_ITEM -> of(List.of(PutItemRequest.parse(json)));
      case UPDATE_ITEM -> of(List.of(UpdateItemRequest.parse(json)));
      case DELETE_ITEM -> of(List.of(DeleteItemRequest.parse(json)));
      case BATCH_WRITE_ITEM -> of(BatchWriteItemRequest.parse(json).writes());
      case TRANSACT_WRITE_ITEMS -> of(TransactWriteItemsRequest.parse(json).writes());
      default -> statements.stream().map(Target::of).toList();
    };
  }

  /** The statements of a PartiQL request but its plain SELECTs. */
  private static List<Statement> statementsOf(Request request) {
    return (request.call() instanceof Call.Statements s
            ? s.statements()
            : StatementsRequest.parseSingle(Json.object()))
        .statements().stream()
            .filter(source -> !source.isSelect())
            .map(StatementsRequest.Source::parse)
            .toList();
  }

  private static Target of(Statement statement) {
    return new Target(statement.tableName(), key -> statement.toWrite(key, false));
  }

  private static List<Target> of(List<? extends ItemWrite> writes) {
    return writes.stream().map(write -> new Target(write.tableName(), key -> write)).toList();
  }
}
