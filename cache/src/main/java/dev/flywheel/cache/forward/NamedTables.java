package dev.flywheel.cache.forward;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the tables that a request names, even if it is invalid or its operation is unknown. */
public final class NamedTables {
  private static final List<String> FIELDS =
      List.of("TableName", "TableArn", "TargetTableName", "GlobalTableName", "ResourceArn");

  private NamedTables() {}

  /** Names and ARNs, as the request spells them. It does not look inside PartiQL. */
  public static Set<String> in(Request request) {
    JsonNode json;
    try {
      json = request.json();
    } catch (DynamoException unreadable) {
      return Set.of();
    }
    Set<String> tables = new HashSet<>();
    add(json, tables);
    add(json.path("TableCreationParameters"), tables);
    json.path("RequestItems").fieldNames().forEachRemaining(tables::add);
    for (JsonNode action : json.path("TransactItems")) {
      action.forEach(parameters -> add(parameters, tables));
    }
    return tables;
  }

  private static void add(JsonNode parameters, Set<String> tables) {
    for (String field : FIELDS) {
      if (parameters.path(field).isTextual()) {
        tables.add(parameters.path(field).textValue());
      }
    }
  }
}
