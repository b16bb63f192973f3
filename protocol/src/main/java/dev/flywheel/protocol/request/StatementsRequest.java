package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.partiql.Statement;
import dev.flywheel.protocol.value.ValueJson;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Any of the three PartiQL operations. Statements are parsed one by one, because in a batch a
 * malformed one fails alone.
 */
public record StatementsRequest(
    List<Source> statements,
    int limit,
    @Nullable String nextToken,
    @Nullable String clientRequestToken,
    ReturnConsumedCapacity returnConsumedCapacity) {

  private static final int MAX_BATCH = 25;

  /** A statement's text, with its parameters and options. */
  public record Source(
      String text, List<JsonNode> parameters, boolean consistentRead, boolean oldItemOnFailure) {

    /** Throws {@link DynamoException} if the text or a parameter is malformed. */
    public Statement parse() {
      return Statement.parse(text, parameters.stream().map(ValueJson::read).toList());
    }
  }

  /** Reads an operation whose effect is {@link Operation.Effect#RUNS_STATEMENTS}. */
  public static StatementsRequest parse(Operation operation, JsonNode json) {
    Parameters request = new Parameters(json);
    List<Parameters> sources =
        switch (operation) {
          case BATCH_EXECUTE_STATEMENT -> list(request, "Statements", MAX_BATCH);
          case EXECUTE_TRANSACTION ->
              list(request, "TransactStatements", TransactWriteItemsRequest.MAX_ITEMS);
          default -> List.of(request);
        };
    StatementsRequest parsed =
        new StatementsRequest(
            sources.stream().map(StatementsRequest::source).toList(),
            (int) request.number("Limit", 1, Integer.MAX_VALUE, Integer.MAX_VALUE),
            request.text("NextToken", 1, 32_768),
            TransactWriteItemsRequest.token(request),
            Reporting.capacity(request));
    request.check();
    return parsed;
  }

  private static List<Parameters> list(Parameters request, String name, int maxLength) {
    request.require(name);
    return request.structures(name, 1, maxLength);
  }

  private static Source source(Parameters source) {
    return new Source(
        source.requiredText("Statement", 1, Statement.MAX_LENGTH),
        source.list("Parameters", 1, Statement.MAX_LENGTH),
        source.flag("ConsistentRead", false),
        WriteOptions.oldItemOnFailure(source));
  }
}
