package dev.flywheel.tools.load;

import dev.flywheel.tools.client.ScratchTable.Feature;
import dev.flywheel.tools.client.Zipfian;
import java.util.Locale;
import java.util.Set;

/** The mixes of requests that {@link Traffic} can make. */
public enum Workload {
  B("YCSB B: 95% GetItem and 5% UpdateItem, on Zipfian keys"),
  C("YCSB C: GetItem only, on Zipfian keys"),
  HOT_KEY("One hot key: 99.9% GetItem and 0.1% UpdateItem"),
  SINGLE_TABLE(
      "Single table: 45% GetItem, 30% Query, 20% index Query, and 5% updates, batches and"
          + " transactions, on Zipfian keys"),
  TWITTER_52(
      "Synthetic, from the published statistics of Twitter's cache cluster 52: 91% GetItem and 9% PutItem of 273-byte values, on Zipfian keys with an exponent of 1.21");

  private final String description;

  Workload(String description) {
    this.description = description;
  }

  String description() {
    return description;
  }

  /** The size of an item, as JSON, unless the user chooses one. Twitter's is that of its values. */
  public int itemBytes() {
    return this == TWITTER_52 ? 273 : 1024;
  }

  double zipfianExponent() {
    return this == TWITTER_52 ? 1.21 : Zipfian.YCSB_EXPONENT;
  }

  public Set<Feature> features() {
    return this == SINGLE_TABLE ? Set.of(Feature.GLOBAL_INDEX) : Set.of();
  }

  /** The spelling on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
