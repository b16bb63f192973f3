package dev.flywheel.protocol.request;

import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.value.Item;
import org.jspecify.annotations.Nullable;

/**
 * What Query and Scan have in common.
 *
 * @param select as given, or as the other parameters imply
 * @param limit {@link Integer#MAX_VALUE} where none is given
 */
public record PageRequest(
    String tableName,
    @Nullable String indexName,
    boolean consistentRead,
    Select select,
    @Nullable Projection projection,
    Condition filter,
    int limit,
    @Nullable Item exclusiveStartKey,
    ReturnConsumedCapacity returnConsumedCapacity) {

  /** Whether it returns every row that it reads, with all that the row holds. */
  public boolean returnsWholeRows() {
    return projection == null && select != Select.COUNT && filter.equals(Condition.always());
  }

  /** Notes the broken constraints, which are reported ahead of any fault in an expression. */
  static void constrain(Parameters request) {
    Reporting.capacity(request);
    request.name("IndexName");
    request.choice("Select", Select.COUNT);
  }

  static PageRequest read(
      Parameters request,
      String tableName,
      long limit,
      Expressions expressions,
      String legacyFilter) {
    Condition filter = expressions.filter(legacyFilter);
    Projection projection = expressions.projection();
    expressions.finish();
    String indexName = request.name("IndexName");
    return new PageRequest(
        tableName,
        indexName,
        request.flag("ConsistentRead", false),
        select(request, projection != null, indexName != null),
        projection,
        filter,
        (int) Math.min(limit, Integer.MAX_VALUE),
        startKey(request),
        Reporting.capacity(request));
  }

  private static Select select(Parameters request, boolean projects, boolean onIndex) {
    Select whole = onIndex ? Select.ALL_PROJECTED_ATTRIBUTES : Select.ALL_ATTRIBUTES;
    Select select = request.choice("Select", projects ? Select.SPECIFIC_ATTRIBUTES : whole);
    if (select == Select.SPECIFIC_ATTRIBUTES && !projects) {
      throw DynamoException.validation(
          "Must specify the AttributesToGet or ProjectionExpression when choosing to get SPECIFIC_ATTRIBUTES");
    }
    if (select != Select.SPECIFIC_ATTRIBUTES && projects) {
      throw DynamoException.validation(
          "Cannot specify the %s when choosing to get %s"
              .formatted(
                  request.has(Expressions.PROJECTION) ? Expressions.PROJECTION : "AttributesToGet",
                  select == Select.COUNT ? "only the Count" : select));
    }
    if (select == Select.ALL_PROJECTED_ATTRIBUTES && !onIndex) {
      throw DynamoException.validation(
          "ALL_PROJECTED_ATTRIBUTES can be used only when Querying using an IndexName");
    }
    return select;
  }

  private static @Nullable Item startKey(Parameters request) {
    try {
      return request.has("ExclusiveStartKey") ? request.item("ExclusiveStartKey") : null;
    } catch (DynamoException e) {
      throw e.within("The provided starting key is invalid: ", "");
    }
  }
}
