package dev.flywheel.store;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.bucket.Buckets;
import dev.flywheel.store.bucket.FolderBuckets;
import dev.flywheel.store.bucket.S3Buckets;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.catalog.TableDraft;
import dev.flywheel.store.catalog.View;
import dev.flywheel.store.history.Backups;
import dev.flywheel.store.history.HistoryTrimmer;
import dev.flywheel.store.history.Recovery;
import dev.flywheel.store.history.Restores;
import dev.flywheel.store.job.Lag;
import dev.flywheel.store.job.StoreParts;
import dev.flywheel.store.kinesis.Destinations;
import dev.flywheel.store.kinesis.KinesisSender;
import dev.flywheel.store.replica.Replicator;
import dev.flywheel.store.scaling.Scaler;
import dev.flywheel.store.scaling.ScalingDescriptions;
import dev.flywheel.store.scaling.ScalingOperations;
import dev.flywheel.store.seed.Seeder;
import dev.flywheel.store.table.TableOperations;
import dev.flywheel.store.transfer.Exports;
import dev.flywheel.store.transfer.Imports;
import dev.flywheel.store.trigger.Trigger;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The store's features beyond tables and items: which operation and which job is whose. */
final class Features implements AutoCloseable {
  private final StoreParts parts;
  private final @Nullable Path seed;
  private final Buckets buckets;
  private final Backups backups;
  private final Restores restores;
  private final HistoryTrimmer history;
  private final Exports exports;
  private final Imports imports;
  private final Replicator replicator;
  private final ScalingOperations scaling;
  private final Scaler scaler;
  private final Destinations destinations;
  private final @Nullable KinesisSender kinesis;
  private final List<Trigger> triggers;

  Features(StoreParts parts, FeatureSettings settings, Path dataDir) {
    this.parts = parts;
    seed = settings.seed;
    buckets =
        settings.s3Endpoint != null
            ? new S3Buckets(settings.s3Endpoint, settings.region)
            : new FolderBuckets(
                Objects.requireNonNullElse(settings.bucketDir, dataDir.resolve("buckets")));
    backups = new Backups(parts);
    restores = new Restores(parts);
    history = new HistoryTrimmer(parts);
    exports = new Exports(parts, buckets);
    imports = new Imports(parts, buckets);
    replicator = new Replicator(parts, settings.replicas, settings.replicaKey);
    scaling = new ScalingOperations(parts);
    scaler = new Scaler(parts, settings.scalingPeriod);
    kinesis =
        settings.kinesisEndpoint == null
            ? null
            : new KinesisSender(parts, settings.kinesisEndpoint, settings.region);
    destinations = new Destinations(parts, kinesis != null);
    triggers = settings.triggers.stream().map(one -> new Trigger(parts, one)).toList();
  }

  /** Loads the seed, and starts the threads that send changes elsewhere. */
  void start() throws IOException {
    Seeder.dropUnfinished(parts);
    loadSeed();
    replicator.start();
    if (kinesis != null) {
      parts.background().repeat("kinesis", kinesis::step);
    }
    for (int i = 0; i < triggers.size(); i++) {
      parts.background().repeat("trigger-" + (i + 1), triggers.get(i)::step);
    }
  }

  synchronized void reset() throws IOException {
    Set<String> dropped =
        parts
            .editor()
            .exclusively(
                catalog -> {
                  parts.editor().clear(Replicator::beforeDrop, Replicator::isDeparture);
                  return catalog.tables().keySet();
                });
    parts.ledger().synced().join();
    dropped.forEach(parts.listener()::tableChanged);
    loadSeed();
  }

  ObjectNode describe(Operation operation, Parameters request, View view) {
    Catalog catalog = view.catalog();
    return switch (operation) {
      case DESCRIBE_CONTINUOUS_BACKUPS ->
          Recovery.describe(request, catalog, parts.clock().millis());
      case DESCRIBE_BACKUP -> Backups.describe(request, catalog);
      case LIST_BACKUPS -> Backups.list(request, catalog);
      case DESCRIBE_EXPORT -> Exports.describe(request, catalog);
      case LIST_EXPORTS -> Exports.list(request, catalog);
      case DESCRIBE_IMPORT -> Imports.describe(request, view);
      case LIST_IMPORTS -> Imports.list(request, catalog);
      case DESCRIBE_KINESIS_STREAMING_DESTINATION -> Destinations.describe(request, catalog);
      case DESCRIBE_SCALABLE_TARGETS -> ScalingDescriptions.targets(request, catalog);
      case DESCRIBE_SCALING_POLICIES -> ScalingDescriptions.policies(request, catalog);
      case DESCRIBE_SCALING_ACTIVITIES -> ScalingDescriptions.activities(request, catalog);
      default -> throw unsupported(operation);
    };
  }

  ObjectNode manage(Operation operation, Parameters request) {
    return switch (operation) {
      case UPDATE_CONTINUOUS_BACKUPS -> Recovery.update(request, parts);
      case CREATE_BACKUP -> backups.create(request);
      case DELETE_BACKUP -> backups.delete(request);
      case RESTORE_TABLE_FROM_BACKUP -> restores.fromBackup(request);
      case RESTORE_TABLE_TO_POINT_IN_TIME -> restores.toPointInTime(request);
      case EXPORT_TABLE_TO_POINT_IN_TIME -> exports.start(request);
      case IMPORT_TABLE -> imports.start(request);
      case ENABLE_KINESIS_STREAMING_DESTINATION -> destinations.enable(request);
      case DISABLE_KINESIS_STREAMING_DESTINATION -> destinations.disable(request);
      case UPDATE_KINESIS_STREAMING_DESTINATION -> destinations.update(request);
      case REGISTER_SCALABLE_TARGET -> scaling.register(request);
      case DEREGISTER_SCALABLE_TARGET -> scaling.deregister(request);
      case PUT_SCALING_POLICY -> scaling.putPolicy(request);
      case DELETE_SCALING_POLICY -> scaling.deletePolicy(request);
      case REPLICATE -> replicator.receive(request);
      default -> throw unsupported(operation);
    };
  }

  Consumer<TableDraft> replicaUpdates(Parameters updateTable) {
    return replicator.updatesIn(updateTable);
  }

  /** DeleteTable, which also leaves behind what is to outlive the table. */
  ObjectNode deleteTable(Parameters request) {
    replicator.handOver(
        parts.ledger().latestCatalog().requireNamed(TableOperations.nameOf(request)));
    return parts
        .tables()
        .delete(
            request,
            draft -> {
              Backups.beforeDrop(draft);
              Replicator.beforeDrop(draft);
            });
  }

  /**
   * Starts the jobs that are due, and takes one short step of routine work. Says whether more is
   * left.
   */
  boolean step(long now) {
    try (View durable = parts.ledger().view()) {
      for (Resource resource : durable.catalog().resources().values()) {
        Consumer<Resource> job = resource.running() ? jobFor(resource) : null;
        if (job != null) {
          parts.background().startJob(resource, () -> run(resource.id(), job));
        }
      }
    }
    scaler.step(now);
    return history.step(now);
  }

  /** Removes what has expired. */
  void trim(long now) {
    replicator.trim(now);
    KinesisSender.trim(parts, now);
    for (Resource resource : parts.ledger().latestCatalog().resources().values()) {
      if (!resource.running() && resource.expiresAt() != 0 && resource.expiresAt() < now) {
        parts.editor().remove(resource.id());
      }
    }
  }

  List<Lag> lags() {
    return Stream.of(
            replicator.lags(),
            triggers.stream().map(Trigger::lag).toList(),
            KinesisSender.lags(parts))
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public void close() {
    // The clients are closed before the wait, since an interrupt does not end their calls.
    parts.background().stop();
    buckets.close();
    if (kinesis != null) {
      kinesis.close();
    }
    parts.background().close();
  }

  private @Nullable Consumer<Resource> jobFor(Resource resource) {
    if (Backups.has(resource)) {
      return backups::copy;
    } else if (Restores.has(resource)) {
      return restores::load;
    } else if (Exports.has(resource)) {
      return exports::write;
    }
    return Imports.has(resource) ? imports::load : null;
  }

  /** The job may have ended since the view that it was started from. */
  private void run(int id, Consumer<Resource> job) {
    Resource latest = parts.ledger().latestCatalog().resources().get(id);
    if (latest != null && latest.running()) {
      job.accept(latest);
    }
    parts.ledger().synced().join();
  }

  private void loadSeed() throws IOException {
    if (seed != null) {
      Seeder.load(seed, parts);
    }
  }

  private static DynamoException unsupported(Operation operation) {
    return new DynamoException(
        ErrorType.UNKNOWN_OPERATION,
        "Flywheel's bundled store does not support " + operation.wireName());
  }
}
