package dev.flywheel.protocol.request;

import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;

/** What a write's reply tells besides its result. */
public record Reporting(ReturnConsumedCapacity capacity, boolean itemCollectionMetrics) {
  public static final Reporting NOTHING = new Reporting(ReturnConsumedCapacity.NONE, false);

  static Reporting read(Parameters request) {
    String metrics = "ReturnItemCollectionMetrics";
    return new Reporting(
        capacity(request),
        request.has(metrics) && request.oneOf(metrics, "SIZE", "NONE").equals("SIZE"));
  }

  public static ReturnConsumedCapacity capacity(Parameters request) {
    return request.choice("ReturnConsumedCapacity", ReturnConsumedCapacity.NONE);
  }
}
