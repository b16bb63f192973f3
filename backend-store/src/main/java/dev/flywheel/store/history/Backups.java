package dev.flywheel.store.history;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.Arns;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.catalog.TableDraft;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.RowKey;
import dev.flywheel.store.job.StoreParts;
import dev.flywheel.store.table.TableOperations;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** CreateBackup, DescribeBackup, ListBackups and DeleteBackup. */
public final class Backups {
  private static final Duration SYSTEM_LIFETIME = Duration.ofDays(35);
  private static final int PAGE = 100;

  private final StoreParts parts;

  public Backups(StoreParts parts) {
    this.parts = parts;
  }

  public ObjectNode create(Parameters request) {
    String table = TableOperations.nameOf(request);
    request.require("BackupName");
    String name = Objects.requireNonNullElse(request.name("BackupName"), "");
    request.check();
    return parts
        .editor()
        .exclusively(
            catalog -> {
              ObjectNode reply = Json.object();
              parts
                  .editor()
                  .alter(
                      catalog.requireSource(table).name(),
                      draft -> {
                        draft.requireCreated(ErrorType.TABLE_IN_USE);
                        Backup backup =
                            Backup.of(
                                name,
                                false,
                                draft,
                                new Past(
                                    draft.base().id(), Recovery.keepHistory(draft), draft.stamp()));
                        Resource resource =
                            backup
                                .items()
                                .heldBy(Backup.KIND.create(draft.newId(), backup).started());
                        draft.resources.add(resource);
                        reply.set("BackupDetails", backup.details(catalog.region(), resource));
                      });
              return reply;
            });
  }

  /** A table with recovery leaves a backup. Its items stay where they are. */
  public static void beforeDrop(TableDraft draft) {
    if (draft.base().recovery() != null) {
      Backup backup =
          Backup.of(
              draft.base().name() + "$DeletedTableBackup",
              true,
              draft,
              new Past(draft.base().id(), 0, 0));
      draft.resources.add(
          backup
              .items()
              .heldBy(Backup.KIND.create(draft.newId(), backup))
              .expiringAt(draft.now() + SYSTEM_LIFETIME.toMillis()));
    }
  }

  public static ObjectNode describe(Parameters request, Catalog catalog) {
    Resource resource = require(request, catalog);
    return Json.object()
        .set(
            "BackupDescription",
            Backup.KIND.stateOf(resource).description(catalog.region(), resource));
  }

  public ObjectNode delete(Parameters request) {
    return parts
        .editor()
        .exclusively(
            catalog -> {
              ObjectNode reply = describe(request, catalog);
              parts.editor().remove(require(request, catalog).id());
              reply.withObject("/BackupDescription/BackupDetails").put("BackupStatus", "DELETED");
              return reply;
            });
  }

  public static ObjectNode list(Parameters request, Catalog catalog) {
    String table = request.has("TableName") ? request.tableName() : null;
    long limit = request.number("Limit", 1, PAGE, PAGE);
    long from = request.millis("TimeRangeLowerBound").orElse(0);
    long to = request.millis("TimeRangeUpperBound").orElse(Long.MAX_VALUE);
    String start = request.text("ExclusiveStartBackupArn", 37, 1024);
    String type = request.oneOf("BackupType", "USER", "SYSTEM", "AWS_BACKUP", "ALL");
    request.check();
    List<ObjectNode> found =
        Backup.KIND
            .in(catalog)
            .filter(resource -> start == null || resource.id() > Arns.idIn(start))
            .flatMap(
                resource ->
                    Stream.of(Backup.KIND.stateOf(resource))
                        .filter(backup -> backup.createdAt() >= from && backup.createdAt() < to)
                        .map(backup -> backup.summary(catalog.region(), resource)))
            .filter(
                one ->
                    table == null
                        || table.equals(one.path("TableName").asText())
                        || table.equals(one.path("TableArn").asText()))
            .filter(one -> type.equals("ALL") || type.equals(one.path("BackupType").asText()))
            .limit(limit + 1)
            .toList();
    ObjectNode reply = Json.object();
    found.stream().limit(limit).forEach(reply.putArray("BackupSummaries")::add);
    return found.size() > limit
        ? reply.set("LastEvaluatedBackupArn", found.get((int) limit - 1).get("BackupArn"))
        : reply;
  }

  /** Copies a new backup's items, going on from the last that it has. */
  public void copy(Resource resource) {
    Backup backup = Backup.KIND.stateOf(resource);
    Past source = backup.items();
    Past copy = new Past(resource.id(), 0, 0);
    byte[] last = parts.ledger().latestRows().scan(copy.all(), false, (key, value) -> false);
    KeyRange rest =
        last == null
            ? source.all()
            : new KeyRange(
                RowKey.under(Keyspace.ITEMS.of(source.itemsId()), last).bytes(), source.all().to());
    for (List<Past.Row> rows : source.steps(parts.ledger(), rest)) {
      parts.background().requireOpen();
      Batch batch = new Batch();
      for (Past.Row row : rows) {
        if (row.item() != null) {
          batch.put(
              RowKey.under(Keyspace.ITEMS.of(resource.id()), row.rowKey()).bytes(), row.item());
        }
      }
      if (!parts.editor().writeFor(resource.id(), batch)) {
        return;
      }
      parts.ledger().synced().join();
    }
    parts
        .editor()
        .update(resource.id(), now -> Backup.KIND.with(now, backup.withItems(copy)).finished());
  }

  public static boolean has(Resource resource) {
    return Backup.KIND.has(resource);
  }

  /** The backup that the request's {@code BackupArn} names. */
  static Resource require(Parameters request, Catalog catalog) {
    String arn = request.requiredText("BackupArn", 37, 1024);
    request.check();
    Resource resource = Backup.KIND.find(catalog, Arns.idIn(arn));
    if (resource == null
        || !Backup.KIND.stateOf(resource).arn(catalog.region(), resource.id()).equals(arn)) {
      throw new DynamoException(ErrorType.BACKUP_NOT_FOUND, "Backup not found: " + arn);
    }
    return resource;
  }
}
