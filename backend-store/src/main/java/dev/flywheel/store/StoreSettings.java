package dev.flywheel.store;

import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;

/**
 * How a store is run. Start from {@link #in}.
 *
 * @param splitSize the bytes above which a partition splits
 * @param splitHeat the fraction of a partition's read or write limit above which it is hot
 * @param splitAfter how long a partition stays hot before it splits
 * @param itemCollectionLimit the most bytes for one partition key in a table with a local index
 * @param memory the bytes, outside the heap, for RocksDB's block cache and write buffers
 */
public record StoreSettings(
    Path dataDir,
    boolean enforceCapacity,
    long splitSize,
    double splitHeat,
    Duration splitAfter,
    long itemCollectionLimit,
    long memory,
    InstantSource clock) {

  public static final long DEFAULT_MEMORY = 224L << 20;

  private static final long TEN_GB = 10L << 30;

  public StoreSettings {
    if (splitSize <= 0
        || !(splitHeat > 0)
        || splitAfter.isNegative()
        || itemCollectionLimit <= 0
        || memory <= 0) {
      throw new IllegalArgumentException("the store's thresholds must be positive");
    }
  }

  /** The defaults. */
  public static StoreSettings in(Path dataDir) {
    return new StoreSettings(
        dataDir,
        false,
        TEN_GB,
        0.8,
        Duration.ofMinutes(1),
        TEN_GB,
        DEFAULT_MEMORY,
        InstantSource.system());
  }

  public StoreSettings withEnforceCapacity(boolean enforce) {
    return new StoreSettings(
        dataDir, enforce, splitSize, splitHeat, splitAfter, itemCollectionLimit, memory, clock);
  }

  public StoreSettings withSplitSize(long bytes) {
    return new StoreSettings(
        dataDir, enforceCapacity, bytes, splitHeat, splitAfter, itemCollectionLimit, memory, clock);
  }

  public StoreSettings withSplitHeat(double fraction) {
    return new StoreSettings(
        dataDir,
        enforceCapacity,
        splitSize,
        fraction,
        splitAfter,
        itemCollectionLimit,
        memory,
        clock);
  }

  public StoreSettings withSplitAfter(Duration time) {
    return new StoreSettings(
        dataDir, enforceCapacity, splitSize, splitHeat, time, itemCollectionLimit, memory, clock);
  }

  public StoreSettings withItemCollectionLimit(long bytes) {
    return new StoreSettings(
        dataDir, enforceCapacity, splitSize, splitHeat, splitAfter, bytes, memory, clock);
  }

  public StoreSettings withMemory(long bytes) {
    return new StoreSettings(
        dataDir,
        enforceCapacity,
        splitSize,
        splitHeat,
        splitAfter,
        itemCollectionLimit,
        bytes,
        clock);
  }

  public StoreSettings withClock(InstantSource source) {
    return new StoreSettings(
        dataDir,
        enforceCapacity,
        splitSize,
        splitHeat,
        splitAfter,
        itemCollectionLimit,
        memory,
        source);
  }
}
