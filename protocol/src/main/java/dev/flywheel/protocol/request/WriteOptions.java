package dev.flywheel.protocol.request;

import dev.flywheel.protocol.error.DynamoException;

/**
 * What a write's client wants back.
 *
 * @param oldItemOnFailure whether a failed condition's error carries the item
 */
public record WriteOptions(
    ReturnValues returnValues, boolean oldItemOnFailure, Reporting reporting) {
  public static final WriteOptions NONE =
      new WriteOptions(ReturnValues.NONE, false, Reporting.NOTHING);

  /** Reads them and checks the request's constraints. */
  static WriteOptions read(Parameters request, boolean isUpdate) {
    Reporting reporting = Reporting.read(request);
    ReturnValues values = request.choice("ReturnValues", ReturnValues.NONE);
    boolean oldItemOnFailure = oldItemOnFailure(request);
    request.check();
    if (!isUpdate && values != ReturnValues.NONE && values != ReturnValues.ALL_OLD) {
      throw DynamoException.validation("ReturnValues can only be ALL_OLD or NONE");
    }
    return new WriteOptions(values, oldItemOnFailure, reporting);
  }

  public static boolean oldItemOnFailure(Parameters request) {
    String name = "ReturnValuesOnConditionCheckFailure";
    return request.has(name) && request.oneOf(name, "ALL_OLD", "NONE").equals("ALL_OLD");
  }
}
