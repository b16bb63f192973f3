package dev.flywheel.store.catalog;

import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.store.partition.HashRange;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table, as it is stored. The names of the components, here and in the records within, are part
 * of the format.
 *
 * @param createdAt in epoch milliseconds
 * @param partitions in order of their slots
 * @param streamArn the latest stream, which may be disabled or gone
 */
public record TableDefinition(
    int id,
    String name,
    String uuid,
    long createdAt,
    KeySchema key,
    Throughput throughput,
    List<IndexDefinition> indexes,
    List<HashRange> partitions,
    @Nullable String streamArn,
    @Nullable TimeToLive timeToLive,
    Settings settings,
    Map<String, String> tags) {

  public static final String ARN_PREFIX = "arn:aws:dynamodb:us-east-1:123456789012:table/";

  /** An enabled time to live. The id owns the queue of expiries. */
  public record TimeToLive(int id, String attribute, boolean backfilling) {}

  /**
   * Settings that no item depends on.
   *
   * @param onDemandSince when the table last became on-demand, in epoch milliseconds; or 0
   */
  public record Settings(
      boolean deletionProtection,
      @Nullable String tableClass,
      @Nullable String kmsKey,
      long onDemandSince) {}

  public String arn() {
    return ARN_PREFIX + name;
  }

  public String arnOf(@Nullable IndexDefinition index) {
    return index == null ? arn() : arn() + "/index/" + index.name();
  }

  public boolean hasLocalIndex() {
    return indexes.stream().anyMatch(index -> !index.global());
  }
}
