package dev.flywheel.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the tables that a request names, even if it is invalid or its operation is unknown. */
final class NamedTables {
  /** Where table management names its table, and so where an unknown operation is likely to. */
  private static final List<String> FIELDS =
      List.of("TableName", "TableArn", "TargetTableName", "GlobalTableName", "ResourceArn");

  private NamedTables() {}

  /**
   * Names and ARNs as the request spells them, or null if it should name some and does not. An
   * operation on data names tables only where DynamoDB looks for them: a stray field names none.
   */
  static @Nullable Set<String> in(Operation operation, JsonNode json) {
    Set<String> tables = new HashSet<>();
    switch (operation) {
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
          add(json.path("TableName"), tables);
      case BATCH_GET_ITEM, BATCH_WRITE_ITEM -> addBatch(json, tables);
      case TRANSACT_GET_ITEMS, TRANSACT_WRITE_ITEMS -> addTransaction(json, tables);
      case DESCRIBE_STREAM, GET_SHARD_ITERATOR ->
          tables.add(json.path("StreamArn").asText().replaceFirst("/stream/[^/]*$", ""));
      case EXECUTE_STATEMENT, BATCH_EXECUTE_STATEMENT, EXECUTE_TRANSACTION, GET_RECORDS -> {}
      default -> {
        FIELDS.forEach(field -> add(json.path(field), tables));
        add(json.path("TableCreationParameters").path("TableName"), tables);
        if (operation == Operation.UNKNOWN) {
          addBatch(json, tables);
          addTransaction(json, tables);
        }
      }
    }
    return tables.isEmpty() ? null : tables;
  }

  private static void addBatch(JsonNode json, Set<String> tables) {
    json.path("RequestItems").fieldNames().forEachRemaining(tables::add);
  }

  private static void addTransaction(JsonNode json, Set<String> tables) {
    for (JsonNode action : json.path("TransactItems")) {
      for (JsonNode parameters : action) {
        if (!parameters.isNull()) {
          // An action without a table gets the empty name, which no access key may use.
          tables.add(parameters.path("TableName").asText());
        }
      }
    }
  }

  private static void add(JsonNode name, Set<String> tables) {
    if (name.isTextual()) {
      tables.add(name.textValue());
    }
  }
}
