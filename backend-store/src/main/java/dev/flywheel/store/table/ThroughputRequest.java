package dev.flywheel.store.table;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.Throughput;
import org.jspecify.annotations.Nullable;

/** The {@code ProvisionedThroughput} and {@code OnDemandThroughput} of a table or an index. */
record ThroughputRequest(@Nullable Throughput provisioned, long maxRead, long maxWrite) {
  private static final long UNSTATED = 0;
  private static final long MAX_UNITS = 1_000_000_000_000L;

  static final ThroughputRequest NONE = new ThroughputRequest(null, UNSTATED, UNSTATED);

  /** Notes broken constraints in the request. */
  static ThroughputRequest read(Parameters owner) {
    Throughput provisioned = null;
    if (owner.has("ProvisionedThroughput")) {
      Parameters units = owner.structure("ProvisionedThroughput");
      units.require("WriteCapacityUnits", "ReadCapacityUnits");
      long write = units.number("WriteCapacityUnits", 1, MAX_UNITS, 1);
      provisioned =
          new Throughput(false, units.number("ReadCapacityUnits", 1, MAX_UNITS, 1), write);
    }
    Parameters maximum = owner.structure("OnDemandThroughput");
    return new ThroughputRequest(
        provisioned,
        maximum(maximum, "MaxReadRequestUnits"),
        maximum(maximum, "MaxWriteRequestUnits"));
  }

  /** Whether the request's {@code BillingMode} is on-demand. */
  static boolean onDemand(Parameters request, boolean byDefault) {
    return request.has("BillingMode")
        ? request.oneOf("BillingMode", "PROVISIONED", "PAY_PER_REQUEST").equals("PAY_PER_REQUEST")
        : byDefault;
  }

  /** The throughput that results under a billing mode. An index name of null means the table. */
  Throughput applyTo(Throughput current, boolean onDemand, @Nullable String indexName) {
    if (onDemand) {
      if (provisioned != null) {
        throw DynamoException.invalidParameter(
            indexName == null
                ? "Neither ReadCapacityUnits nor WriteCapacityUnits can be specified when BillingMode is PAY_PER_REQUEST"
                : "ProvisionedThroughput should not be specified for index: "
                    + indexName
                    + " when BillingMode is PAY_PER_REQUEST");
      }
      Throughput base = current.onDemand() ? current : Throughput.ON_DEMAND;
      return new Throughput(
          true,
          maxRead == UNSTATED ? base.read() : maxRead,
          maxWrite == UNSTATED ? base.write() : maxWrite);
    }
    if (maxRead != UNSTATED || maxWrite != UNSTATED) {
      throw DynamoException.invalidParameter(
          "OnDemandThroughput cannot be specified when BillingMode is PROVISIONED");
    }
    if (provisioned == null && current.onDemand()) {
      throw DynamoException.invalidParameter(
          indexName == null
              ? "ReadCapacityUnits and WriteCapacityUnits must both be specified when BillingMode is PROVISIONED"
              : "ProvisionedThroughput must be specified for index: " + indexName);
    }
    return provisioned == null ? current : provisioned;
  }

  private static long maximum(Parameters maximum, String name) {
    long units = maximum.number(name, Throughput.NO_MAXIMUM, MAX_UNITS, UNSTATED);
    maximum.constrain(
        name, units != 0 || !maximum.has(name), "have value greater than or equal to 1");
    return units;
  }
}
