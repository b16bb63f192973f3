package dev.flywheel.store.transfer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.store.bucket.BucketException;
import dev.flywheel.store.job.Listing;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * How an export or an import ended.
 *
 * @param status COMPLETED, FAILED or CANCELLED
 * @param at in epoch milliseconds
 */
record Ending(
    String status, long at, @Nullable String failureCode, @Nullable String failureMessage) {
  static Ending completed(long at) {
    return new Ending("COMPLETED", at, null, null);
  }

  static Ending failed(long at, IOException failure) {
    return new Ending(
        "FAILED",
        at,
        BucketException.codeOf(failure),
        failure instanceof BucketException ? failure.getMessage() : failure.toString());
  }

  /** Adds the status under this name, with the end's time and any failure. */
  static ObjectNode describe(@Nullable Ending ending, ObjectNode json, String statusField) {
    if (ending == null) {
      return json.put(statusField, "IN_PROGRESS");
    }
    json.put(statusField, ending.status).put("EndTime", Listing.seconds(ending.at));
    return ending.failureCode == null
        ? json
        : json.put("FailureCode", ending.failureCode).put("FailureMessage", ending.failureMessage);
  }
}
