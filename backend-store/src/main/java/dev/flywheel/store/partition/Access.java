package dev.flywheel.store.partition;

/** Reading or writing, whose capacities are separate. */
public enum Access {
  READ(3000),
  WRITE(1000);

  private final int partitionLimit;

  Access(int partitionLimit) {
    this.partitionLimit = partitionLimit;
  }

  /** The units a second that one partition serves. */
  public int partitionLimit() {
    return partitionLimit;
  }
}
