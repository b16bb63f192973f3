package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.KeyCondition;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import java.util.List;

/** Query. What depends on the table's definition is left for whoever knows it. */
public record QueryRequest(PageRequest page, KeyCondition keyCondition, boolean forward) {
  public static QueryRequest parse(JsonNode json) {
    Parameters request = new Parameters(json);
    String tableName = request.tableName();
    PageRequest.constrain(request);
    long limit = request.number("Limit", Long.MIN_VALUE, Long.MAX_VALUE, Integer.MAX_VALUE);
    if (limit < 1) {
      request.violate("", "Limit", "Member must have value greater than or equal to 1");
    }
    Expressions expressions =
        new Expressions(
            request,
            List.of(Expressions.PROJECTION, Expressions.FILTER, Expressions.KEY_CONDITION),
            List.of("AttributesToGet", "QueryFilter", "ConditionalOperator", "KeyConditions"));
    KeyCondition keyCondition = expressions.keyCondition();
    return new QueryRequest(
        PageRequest.read(request, tableName, limit, expressions, "QueryFilter"),
        keyCondition,
        request.flag("ScanIndexForward", true));
  }

  /**
   * Throws {@link DynamoException} if the key condition does not fit the table's or index's key.
   */
  public List<Scalar> partitionValues(KeySchema key) {
    return keyCondition.select(key).partition();
  }
}
