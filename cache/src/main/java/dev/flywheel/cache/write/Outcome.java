package dev.flywheel.cache.write;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.cache.forward.Threads;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import java.util.List;
import java.util.Set;

/** What a reply proves about the write that it answers. */
enum Outcome {
  /** Every item is as the request or the reply shows it. */
  WRITTEN,

  /** Some items may have been written. A replayed transaction answers 200 and writes none. */
  PERHAPS_WRITTEN,

  /** It may have landed, or may land later. */
  UNKNOWN,

  /** Nothing was written, since an item was not as the client thought, perhaps on our word. */
  CONFLICT,

  /** Nothing was written, and nothing was learnt. */
  REFUSED;

  static Outcome of(Operation operation, Reply reply) {
    if (reply.outcomeUnknown() || reply.is(ErrorType.TRANSACTION_IN_PROGRESS)) {
      return UNKNOWN;
    }
    if (reply.isTransient()) {
      return REFUSED;
    }
    try {
      return switch (operation) {
        case PUT_ITEM, UPDATE_ITEM, DELETE_ITEM -> reply.isOk() ? WRITTEN : rejection(reply);
        case BATCH_WRITE_ITEM ->
            // A batch is not atomic, so even an error may follow some writes.
            reply.isOk() && reply.result().fields().path("UnprocessedItems").isEmpty()
                ? WRITTEN
                : PERHAPS_WRITTEN;
        case BATCH_EXECUTE_STATEMENT -> reply.isOk() ? ofStatements(reply) : rejection(reply);
        default -> reply.isOk() ? PERHAPS_WRITTEN : rejection(reply);
      };
    } catch (DynamoException unreadable) {
      return UNKNOWN;
    }
  }

  private static Outcome rejection(Reply reply) {
    return switch (reply.errorName()) {
      case "TransactionCanceledException" -> wasOnlyThrottled(reply) ? REFUSED : CONFLICT;
      case "ConditionalCheckFailedException",
          "TransactionConflictException",
          "ReplicatedWriteConflictException",
          "DuplicateItemException" ->
          CONFLICT;
      default -> REFUSED;
    };
  }

  /** A long reply holds the item of a condition that failed. */
  private static boolean wasOnlyThrottled(Reply cancellation) {
    if (cancellation.length() > Threads.INLINE_BYTES) {
      return false;
    }
    List<String> codes = cancellation.json().path("CancellationReasons").findValuesAsText("Code");
    return !codes.isEmpty()
        && Set.of("None", "ThrottlingError", "ProvisionedThroughputExceeded").containsAll(codes);
  }

  private static Outcome ofStatements(Reply reply) {
    for (JsonNode response : reply.result().fields().path("Responses")) {
      if (response.path("Error").path("Code").asText().equals("InternalServerError")) {
        return UNKNOWN;
      }
    }
    return PERHAPS_WRITTEN;
  }
}
