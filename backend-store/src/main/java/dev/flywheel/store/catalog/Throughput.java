package dev.flywheel.store.catalog;

import dev.flywheel.store.partition.Access;
import dev.flywheel.store.partition.HashRange;

/**
 * A table's or a global index's units a second.
 *
 * @param onDemand whether the figures are an on-demand maximum, where {@link #NO_MAXIMUM} is none
 */
public record Throughput(boolean onDemand, long read, long write) {
  public static final long NO_MAXIMUM = -1;
  public static final Throughput ON_DEMAND = new Throughput(true, NO_MAXIMUM, NO_MAXIMUM);

  /** DynamoDB's default quota for one table. */
  public static final long TABLE_QUOTA = 40_000;

  private static final int ON_DEMAND_PARTITIONS = 4;

  public long stated(Access access) {
    return access == Access.READ ? read : write;
  }

  public long limit(Access access) {
    return stated(access) == NO_MAXIMUM ? TABLE_QUOTA : stated(access);
  }

  /** How many partitions DynamoDB gives a new table with this throughput. */
  public int partitions() {
    double needed =
        (double) read / Access.READ.partitionLimit()
            + (double) write / Access.WRITE.partitionLimit();
    return onDemand ? ON_DEMAND_PARTITIONS : (int) Math.min(HashRange.SLOTS, Math.ceil(needed));
  }
}
