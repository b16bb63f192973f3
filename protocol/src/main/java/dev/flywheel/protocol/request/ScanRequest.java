package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.error.DynamoException;
import java.util.List;

/** Scan. One that is not parallel is segment 0 of 1. */
public record ScanRequest(PageRequest page, int segment, int totalSegments) {
  private static final int MAX_SEGMENTS = 1_000_000;

  public static ScanRequest parse(JsonNode json) {
    Parameters request = new Parameters(json);
    String tableName = request.tableName();
    PageRequest.constrain(request);
    int total = (int) request.number("TotalSegments", 1, MAX_SEGMENTS, 1);
    int segment = (int) request.number("Segment", 0, MAX_SEGMENTS - 1, 0);
    long limit = request.number("Limit", 1, Long.MAX_VALUE, Integer.MAX_VALUE);
    Expressions expressions =
        new Expressions(
            request,
            List.of(Expressions.PROJECTION, Expressions.FILTER),
            List.of("AttributesToGet", "ScanFilter", "ConditionalOperator"));
    if (request.has("Segment") != request.has("TotalSegments")) {
      throw DynamoException.validation(
          request.has("Segment")
              ? "The TotalSegments parameter is required but was not present in the request when Segment parameter is present"
              : "The Segment parameter is required but was not present in the request when parameter TotalSegments is present");
    }
    if (segment >= total) {
      throw DynamoException.validation(
          "The Segment parameter is zero-based and must be less than parameter TotalSegments: Segment: %d is not less than TotalSegments: %d"
              .formatted(segment, total));
    }
    return new ScanRequest(
        PageRequest.read(request, tableName, limit, expressions, "ScanFilter"), segment, total);
  }
}
