package dev.flywheel.cache.fill;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.protocol.expression.KeyTerm;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.paging.PageSource;
import dev.flywheel.protocol.request.QueryRequest;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.util.ArrayList;
import java.util.List;

/** Writes the queries that the cache sends for rows: without filter or projection. */
final class QueryJson {
  private QueryJson() {}

  /** The limit is {@link Integer#MAX_VALUE} for none. */
  static ObjectNode of(CachedTable table, PageSource source, QueryRequest asked, int limit) {
    ObjectNode query = Json.object().put("TableName", table.name());
    if (source.index() != null) {
      query.put("IndexName", source.index().name());
    }
    ObjectNode names = query.putObject("ExpressionAttributeNames");
    ObjectNode values = query.putObject("ExpressionAttributeValues");
    List<String> conditions = new ArrayList<>();
    for (KeyTerm term : asked.keyCondition().terms().values()) {
      String name = "#k" + names.size();
      names.put(name, term.attribute());
      List<String> bound = new ArrayList<>();
      for (AttributeValue value : term.values()) {
        bound.add(":k" + values.size());
        values.set(":k" + values.size(), ValueJson.write(value));
      }
      conditions.add(condition(name, term.operator(), bound));
    }
    query.put("KeyConditionExpression", String.join(" AND ", conditions));
    query.put("ScanIndexForward", asked.forward());
    Item start = asked.page().exclusiveStartKey();
    if (start != null) {
      query.set("ExclusiveStartKey", ValueJson.write(start));
    }
    return limit == Integer.MAX_VALUE ? query : query.put("Limit", limit);
  }

  private static String condition(String name, KeyTerm.Operator operator, List<String> values) {
    String value = values.get(0);
    return switch (operator) {
      case EQ -> name + " = " + value;
      case LT -> name + " < " + value;
      case LE -> name + " <= " + value;
      case GT -> name + " > " + value;
      case GE -> name + " >= " + value;
      case BETWEEN -> name + " BETWEEN " + value + " AND " + values.get(1);
      case BEGINS_WITH -> "begins_with(" + name + ", " + value + ")";
    };
  }
}
