package dev.flywheel.store.kinesis;

import dev.flywheel.store.catalog.Resource;
import org.jspecify.annotations.Nullable;

/**
 * A destination, as it is stored. Its id owns its queue, which is still delivered after it is
 * disabled or its table is deleted.
 *
 * @param tableId the id of its table in the catalog
 * @param problem why it could not be enabled
 */
record Destination(
    String table,
    int tableId,
    String streamArn,
    boolean micros,
    Status status,
    @Nullable String problem) {
  static final Resource.Kind<Destination> KIND = new Resource.Kind<>("kinesis", Destination.class);
  static final String PRECISION = "ApproximateCreationDateTimePrecision";

  enum Status {
    ENABLING,
    ACTIVE,
    DISABLING,
    DISABLED,
    ENABLE_FAILED
  }

  Destination in(Status next, @Nullable String why) {
    return new Destination(table, tableId, streamArn, micros, next, why);
  }

  String streamName() {
    return streamArn.substring(streamArn.indexOf('/') + 1);
  }

  String precision() {
    return micros ? "MICROSECOND" : "MILLISECOND";
  }
}
