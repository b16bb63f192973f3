package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.error.DynamoException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** TransactWriteItems, with its actions in request order. */
public record TransactWriteItemsRequest(
    List<ItemWrite> writes, @Nullable String clientRequestToken, Reporting reporting) {
  public static final int MAX_ITEMS = 100;

  public static TransactWriteItemsRequest parse(JsonNode json) {
    Parameters request = new Parameters(json);
    request.require("TransactItems");
    List<Parameters> actions = request.structures("TransactItems", 1, MAX_ITEMS);
    String token = token(request);
    Reporting reporting = Reporting.read(request);
    request.check();
    return new TransactWriteItemsRequest(
        actions.stream().map(TransactWriteItemsRequest::read).toList(), token, reporting);
  }

  public static @Nullable String token(Parameters request) {
    return request.text("ClientRequestToken", 1, 36);
  }

  private static ItemWrite read(Parameters action) {
    List<String> kinds =
        Stream.of("ConditionCheck", "Put", "Update", "Delete").filter(action::has).toList();
    if (kinds.size() != 1) {
      throw DynamoException.validation(
          "TransactItems can only contain one of Check, Put, Update or Delete");
    }
    Parameters write = action.structure(kinds.get(0));
    return switch (kinds.get(0)) {
      case "Put" -> PutItemRequest.read(write);
      case "Delete" -> DeleteItemRequest.read(write);
      case "Update" -> {
        write.require(Expressions.UPDATE);
        yield UpdateItemRequest.read(write);
      }
      default -> ConditionCheck.read(write);
    };
  }
}
