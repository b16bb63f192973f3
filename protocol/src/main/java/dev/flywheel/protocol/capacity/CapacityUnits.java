package dev.flywheel.protocol.capacity;

/** DynamoDB's capacity arithmetic. Even a missing item costs the minimum. */
public final class CapacityUnits {
  private CapacityUnits() {}

  /** One unit for each started 4 KB, halved for an eventually consistent read. */
  public static double read(long size, boolean consistent) {
    return started(size, 4096) * (consistent ? 1 : 0.5);
  }

  /** What an eventually consistent read costs, in half units. */
  public static int readHalves(long size) {
    return (int) started(size, 4096);
  }

  /** One unit for each started KB. */
  public static double write(long size) {
    return started(size, 1024);
  }

  private static double started(long size, int block) {
    return Math.max(1, Math.ceil((double) size / block));
  }
}
