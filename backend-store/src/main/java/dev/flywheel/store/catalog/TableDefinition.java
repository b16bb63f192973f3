package dev.flywheel.store.catalog;

import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.store.partition.HashRange;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table, as it is stored. The names of the components, here and in the records within, are part
 * of the format.
 *
 * @param createdAt in epoch milliseconds
 * @param partitions in order of their slots
 * @param streamArn the latest stream, which may be disabled or gone
 * @param region the store's, which is set afresh whenever the folder is opened
 * @param origin null unless its items came from elsewhere
 * @param replication null unless it is a global table
 * @param kinesisLog the id that owns the changes that are yet to go to Kinesis, or 0 if none do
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
    Map<String, String> tags,
    String region,
    @Nullable History history,
    @Nullable Origin origin,
    @Nullable Replication replication,
    int kinesisLog) {
  /**
   * What the table's items were before each change. The id owns those rows.
   *
   * @param since the stamp from which point-in-time recovery is possible
   * @param days how long that stays possible; 0 if history is kept only while a job needs it
   */
  public record History(int id, long since, int days) {
    /** The earliest stamp that can be restored now. */
    public long earliest(long nowMillis) {
      return Math.max(since, Stamps.ofMillis(nowMillis - Duration.ofDays(days).toMillis()));
    }
  }

  /**
   * Where the first items came from.
   *
   * @param table the name of the table that was restored, if one was
   * @param backup the end of its backup's ARN, if it had one
   * @param time of that table's state, in epoch milliseconds
   * @param loading whether they are still coming, so that the table cannot be used yet
   */
  public record Origin(
      Kind kind, @Nullable String table, @Nullable String backup, long time, boolean loading) {
    /** What loads them. */
    public enum Kind {
      RESTORE,
      IMPORT,
      SEED
    }

    public static Origin loadingBy(Kind kind) {
      return new Origin(kind, null, null, 0, true);
    }

    public Origin loaded() {
      return new Origin(kind, table, backup, time, false);
    }
  }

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
    return Arns.table(region, name);
  }

  public String arnOf(@Nullable IndexDefinition index) {
    return index == null ? arn() : arn() + "/index/" + index.name();
  }

  public boolean hasLocalIndex() {
    return indexes.stream().anyMatch(index -> !index.global());
  }

  /** Whether its first items are still on their way. */
  public boolean creating() {
    return (origin != null && origin.loading())
        || (replication != null && replication.stateOf(region) == Replication.State.CREATING);
  }

  /** Point-in-time recovery, if it is switched on. */
  public @Nullable History recovery() {
    return history != null && history.days() > 0 ? history : null;
  }

  /** The ids that own its rows, apart from its streams'. */
  Set<Integer> owners() {
    Set<Integer> ids = new HashSet<>(Set.of(id));
    indexes.forEach(index -> ids.add(index.id()));
    ids.add(timeToLive == null ? id : timeToLive.id());
    ids.add(history == null ? id : history.id());
    ids.add(replication == null ? id : replication.id());
    return ids;
  }

  /** What the replicas of a global table have in common, and can change, by part. */
  Map<String, Object> sharedSettings() {
    Map<String, Object> shared = new HashMap<>();
    shared.put(Replication.CAPACITY, List.of(throughput.onDemand(), throughput.write()));
    shared.put(Replication.TIME_TO_LIVE, timeToLive == null ? "" : timeToLive.attribute());
    for (IndexDefinition index : indexes) {
      shared.put(Replication.indexPart(index.name()), index.id());
      shared.put(Replication.indexCapacityPart(index.name()), index.throughput().write());
    }
    return shared;
  }
}
