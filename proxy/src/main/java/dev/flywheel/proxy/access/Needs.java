package dev.flywheel.proxy.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.Operation.Effect;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.partiql.Statement;
import dev.flywheel.protocol.request.StatementsRequest;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rights that a request is known to stay within. */
final class Needs {
  private Needs() {}

  static boolean onlyReads(Request request) {
    if (request.operation().effect() != Effect.RUNS_STATEMENTS) {
      return request.operation().effect().onlyReads();
    }
    List<Statement> statements = statements(request);
    return statements != null && statements.stream().noneMatch(Statement::writes);
  }

  /**
   * The names or ARNs of all the tables whose data or description the request uses. Null if it
   * cannot be pinned to tables, or manages them: a replica, a policy or an export reaches further.
   */
  static @Nullable Set<String> tables(Request request) {
    Set<String> tables = new HashSet<>();
    JsonNode json = request.json();
    switch (request.operation()) {
      case DESCRIBE_LIMITS -> {
        return tables;
      }
      case GET_ITEM,
          QUERY,
          SCAN,
          SEARCH_VECTORS,
          PUT_ITEM,
          UPDATE_ITEM,
          DELETE_ITEM,
          DESCRIBE_TABLE,
          DESCRIBE_TIME_TO_LIVE,
          LIST_STREAMS ->
          tables.add(json.path("TableName").asText());
      case BATCH_GET_ITEM, BATCH_WRITE_ITEM ->
          json.path("RequestItems").fieldNames().forEachRemaining(tables::add);
      case TRANSACT_GET_ITEMS, TRANSACT_WRITE_ITEMS -> {
        for (JsonNode action : json.path("TransactItems")) {
          for (JsonNode parameters : action) {
            if (!parameters.isNull()) {
              tables.add(parameters.path("TableName").asText());
            }
          }
        }
      }
      case EXECUTE_STATEMENT, BATCH_EXECUTE_STATEMENT, EXECUTE_TRANSACTION -> {
        List<Statement> statements = statements(request);
        if (statements != null) {
          statements.forEach(statement -> tables.add(statement.tableName()));
        }
      }
      case DESCRIBE_STREAM, GET_SHARD_ITERATOR ->
          tables.add(json.path("StreamArn").asText().replaceFirst("/stream/[^/]*$", ""));
      default -> {}
    }
    return tables.isEmpty() ? null : tables;
  }

  /** Null if any cannot be parsed, since the backend might understand it. */
  private static @Nullable List<Statement> statements(Request request) {
    try {
      return StatementsRequest.parse(request.operation(), request.json()).statements().stream()
          .map(StatementsRequest.Source::parse)
          .toList();
    } catch (DynamoException unparsed) {
      return null;
    }
  }
}
