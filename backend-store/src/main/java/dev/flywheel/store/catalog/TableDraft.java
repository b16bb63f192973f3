package dev.flywheel.store.catalog;

import static java.util.Objects.requireNonNull;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.store.catalog.StreamDefinition.Shard;
import dev.flywheel.store.partition.HashRange;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's definition while it is being made or changed, under its partitions' locks. */
public final class TableDraft {
  private static final DateTimeFormatter STREAM_LABEL =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  public Throughput throughput;
  public TableDefinition.Settings settings;
  public TableDefinition.@Nullable TimeToLive timeToLive;
  public final List<IndexDefinition> indexes;
  public final Map<String, String> tags;
  public TableDefinition.@Nullable History history;
  public TableDefinition.@Nullable Origin origin;
  public @Nullable Replication replication;
  public int kinesisLog;

  /** The resources that are added or replaced together with this change. */
  public final List<Resource> resources = new ArrayList<>();

  private final TableDefinition base;
  private final List<HashRange> partitions;
  private final @Nullable Table last;
  private final Catalog catalog;
  private final long now;
  private final long stamp;
  private @Nullable StreamDefinition stream;
  private int nextId;

  TableDraft(TableDefinition base, @Nullable Table last, Catalog catalog, long now, long stamp) {
    this.stamp = stamp;
    this.history = base.history();
    this.origin = base.origin();
    this.replication = base.replication();
    this.kinesisLog = base.kinesisLog();
    this.base = base;
    this.last = last;
    this.catalog = catalog;
    this.now = now;
    this.nextId = Math.max(catalog.nextId(), base.id() + 1);
    this.throughput = base.throughput();
    this.settings = base.settings();
    this.timeToLive = base.timeToLive();
    this.indexes = new ArrayList<>(base.indexes());
    this.tags = new TreeMap<>(base.tags());
    this.partitions = new ArrayList<>(base.partitions());
    this.stream = base.streamArn() == null ? null : catalog.streams().get(base.streamArn());
  }

  /** The definition before this change. */
  public TableDefinition base() {
    return base;
  }

  public long now() {
    return now;
  }

  /** Later than that of every write to the table so far, and earlier than those to come. */
  public long stamp() {
    return stamp;
  }

  /** The table before this change. It must not be a new one. */
  public Table table() {
    return requireNonNull(last);
  }

  /** Refuses to change a table whose first items are still on their way. */
  public void requireCreated(ErrorType error) {
    if (base.creating()) {
      throw new DynamoException(
          error,
          "Attempt to change a resource which is still in use: Table is being created: "
              + base.name());
    }
  }

  /** The enabled stream's view, if there is one. */
  public StreamDefinition.@Nullable ViewType streamView() {
    return stream != null && stream.enabled() ? stream.viewType() : null;
  }

  public int newId() {
    return nextId++;
  }

  public boolean streamEnabled() {
    return stream != null && stream.enabled();
  }

  /** Starts a new stream, with a shard for each partition. */
  public void enableStream(StreamDefinition.ViewType viewType) {
    List<Shard> shards =
        partitions.stream()
            .sorted(Comparator.comparingInt(HashRange::id))
            .map(range -> Shard.opened(range.id(), 0, lastPosition(range)))
            .toList();
    int id = newId();
    long labelTime = now;
    do {
      String label = STREAM_LABEL.format(Instant.ofEpochMilli(labelTime++));
      stream =
          new StreamDefinition(
              id, base.name(), label, base.key(), viewType, now, shards, base.region());
    } while (catalog.streams().containsKey(stream.arn()));
  }

  public void disableStream() {
    partitions.forEach(range -> closeShard(range, List.of()));
  }

  /** Divides a partition before a slot, and its shard with it. Does nothing if it is gone. */
  public void split(HashRange parent, int slot) {
    int position = partitions.indexOf(parent);
    if (position >= 0) {
      int id = partitions.stream().mapToInt(HashRange::id).max().orElseThrow();
      List<HashRange> children =
          List.of(
              new HashRange(id + 1, parent.fromSlot(), slot),
              new HashRange(id + 2, slot, parent.toSlot()));
      partitions.remove(position);
      partitions.addAll(position, children);
      closeShard(parent, children);
    }
  }

  /** The latest stream, enabled or not. */
  @Nullable StreamDefinition stream() {
    return stream;
  }

  int nextId() {
    return nextId;
  }

  /** A change that is made here to what replicas share is stamped, so that it reaches them. */
  TableDefinition build() {
    TableDefinition built = build(replication);
    Replication before = base.replication();
    if (before == null
        || replication == null
        || !replication.settings().equals(before.settings())) {
      return built;
    }
    Map<String, Object> was = base.sharedSettings();
    Map<String, Object> is = built.sharedSettings();
    Map<String, Version> changed = new HashMap<>();
    Stream.concat(was.keySet().stream(), is.keySet().stream())
        .filter(part -> !Objects.equals(was.get(part), is.get(part)))
        .forEach(part -> changed.put(part, before.versionOf(part).next(stamp, base.region())));
    return build(replication.mergingSettings(changed));
  }

  private TableDefinition build(@Nullable Replication replicas) {
    return new TableDefinition(
        base.id(),
        base.name(),
        base.uuid(),
        base.createdAt(),
        base.key(),
        throughput,
        List.copyOf(indexes),
        List.copyOf(partitions),
        stream == null ? base.streamArn() : stream.arn(),
        timeToLive,
        settings,
        Collections.unmodifiableMap(tags),
        base.region(),
        history,
        origin,
        replicas,
        kinesisLog);
  }

  private void closeShard(HashRange range, List<HashRange> children) {
    if (stream != null && stream.enabled()) {
      long end = lastPosition(range);
      List<Shard> shards = new ArrayList<>(stream.shards());
      shards.replaceAll(shard -> shard.id() == range.id() ? shard.closed(end, now) : shard);
      // One position is skipped, so that a child starts after its parent's ending sequence number.
      children.forEach(child -> shards.add(Shard.opened(child.id(), range.id(), end + 1)));
      stream = stream.with(shards);
    }
  }

  private long lastPosition(HashRange range) {
    return last == null ? 0 : last.partitionAt(range.fromSlot()).lastPosition();
  }
}
