package dev.flywheel.cache.forward;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;

/**
 * The parameters whose meaning the cache knows. One that DynamoDB adds later could change what a
 * request reads or writes, so a request with any other is treated as unknown.
 */
public final class KnownParameters {
  private static final String PROJECTION =
      "ProjectionExpression AttributesToGet ExpressionAttributeNames ConsistentRead ";
  private static final String PAGE =
      PROJECTION
          + "TableName IndexName Select Limit ExclusiveStartKey FilterExpression"
          + " ConditionalOperator ExpressionAttributeValues ";
  private static final String WRITE =
      "TableName ConditionExpression Expected ConditionalOperator ExpressionAttributeNames"
          + " ExpressionAttributeValues ReturnValues ReturnValuesOnConditionCheckFailure"
          + " ReturnItemCollectionMetrics ";

  private static final Set<String> BATCH_TABLE = Set.of((PROJECTION + "Keys").split(" "));
  private static final Map<Operation, Set<String>> KNOWN = new EnumMap<>(Operation.class);

  static {
    know(Operation.GET_ITEM, PROJECTION + "TableName Key");
    know(Operation.BATCH_GET_ITEM, "RequestItems");
    know(
        Operation.QUERY,
        PAGE + "KeyConditionExpression KeyConditions QueryFilter ScanIndexForward");
    know(Operation.SCAN, PAGE + "ScanFilter Segment TotalSegments");
    know(Operation.PUT_ITEM, WRITE + "Item");
    know(Operation.DELETE_ITEM, WRITE + "Key");
    know(Operation.UPDATE_ITEM, WRITE + "Key UpdateExpression AttributeUpdates");
    know(Operation.BATCH_WRITE_ITEM, "RequestItems ReturnItemCollectionMetrics");
    know(
        Operation.TRANSACT_WRITE_ITEMS,
        "TransactItems ClientRequestToken ReturnItemCollectionMetrics");
    know(
        Operation.EXECUTE_STATEMENT,
        "Statement Parameters ConsistentRead NextToken Limit ReturnValuesOnConditionCheckFailure");
    know(Operation.BATCH_EXECUTE_STATEMENT, "Statements");
    know(Operation.EXECUTE_TRANSACTION, "TransactStatements ClientRequestToken");
  }

  private KnownParameters() {}

  /**
   * The request's JSON.
   *
   * @throws DynamoException if it has an unknown parameter. The error is not for the client.
   */
  public static JsonNode of(Request request) {
    JsonNode json = request.json();
    check(json, KNOWN.getOrDefault(request.operation(), Set.of()));
    if (request.operation() == Operation.BATCH_GET_ITEM) {
      json.path("RequestItems").forEach(table -> check(table, BATCH_TABLE));
    }
    return json;
  }

  private static void know(Operation operation, String names) {
    KNOWN.put(operation, Set.of((names + " ReturnConsumedCapacity").split(" ")));
  }

  private static void check(JsonNode json, Set<String> known) {
    for (Iterator<String> names = json.fieldNames(); names.hasNext(); ) {
      if (!known.contains(names.next())) {
        throw DynamoException.validation("Unknown parameter");
      }
    }
  }
}
