package dev.flywheel.store.history;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.Arns;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.catalog.Stamps;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.TableDefinition;
import dev.flywheel.store.disk.ItemCodec;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.job.Loader;
import dev.flywheel.store.job.StoreParts;
import dev.flywheel.store.table.TableOperations;
import dev.flywheel.store.table.TableRequests;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;

/** RestoreTableFromBackup and RestoreTableToPointInTime. */
public final class Restores {
  /** A restore under way, as it is stored. */
  record Restore(Past source, String table, int tableId) {}

  private static final Resource.Kind<Restore> KIND = new Resource.Kind<>("restore", Restore.class);

  /** Each override, and the part of a CreateTable request that it replaces. */
  private static final Map<String, String> OVERRIDES =
      Map.of(
          "GlobalSecondaryIndexOverride", "GlobalSecondaryIndexes",
          "LocalSecondaryIndexOverride", "LocalSecondaryIndexes",
          "ProvisionedThroughputOverride", "ProvisionedThroughput",
          "OnDemandThroughputOverride", "OnDemandThroughput",
          "SSESpecificationOverride", "SSESpecification");

  private final StoreParts parts;

  public Restores(StoreParts parts) {
    this.parts = parts;
  }

  public ObjectNode fromBackup(Parameters request) {
    return parts
        .editor()
        .exclusively(
            catalog -> {
              Resource resource = Backups.require(request, catalog);
              // One that is still being copied is read from where its copy comes from.
              Backup backup = Backup.KIND.stateOf(resource);
              TableDefinition.Origin origin =
                  new TableDefinition.Origin(
                      TableDefinition.Origin.Kind.RESTORE,
                      backup.tableName(),
                      Arns.suffix(backup.createdAt(), resource.id()),
                      backup.createdAt(),
                      true);
              return start(request, catalog, backup.create().deepCopy(), backup.items(), origin);
            });
  }

  public ObjectNode toPointInTime(Parameters request) {
    String name = request.text("SourceTableName", 3, 1024);
    String arn = request.text("SourceTableArn", 1, 1024);
    OptionalLong time = request.millis("RestoreDateTime");
    request.check();
    if ((name == null) == (arn == null)) {
      throw DynamoException.validation(
          "Exactly one of SourceTableName and SourceTableArn must be given");
    }
    if (request.flag("UseLatestRestorableTime", false) == time.isPresent()) {
      throw DynamoException.validation(
          "Exactly one of RestoreDateTime and UseLatestRestorableTime must be given");
    }
    return parts
        .editor()
        .exclusively(
            catalog -> {
              Table source = catalog.requireSource(Objects.requireNonNullElse(name, arn));
              Past past = Recovery.at(parts, source, time, ErrorType.INVALID_RESTORE_TIME);
              TableDefinition.Origin origin =
                  new TableDefinition.Origin(
                      TableDefinition.Origin.Kind.RESTORE,
                      source.name(),
                      null,
                      Stamps.toMillis(past.stamp()),
                      true);
              return start(request, catalog, TableRequests.toCreate(source), past, origin);
            });
  }

  /** Loads a restored table, going on from where it was. */
  public void load(Resource resource) {
    Restore restore = KIND.stateOf(resource);
    Table table = parts.ledger().latestCatalog().find(restore.table, restore.tableId);
    if (table != null && table.definition().creating()) {
      Loader loader = new Loader(parts, table);
      if (loadItems(restore.source, loader, Keyspace.PROGRESS.of(resource.id()).bytes())) {
        var unused = loader.finish(draft -> {});
      }
    }
    parts.editor().remove(resource.id());
  }

  public static boolean has(Resource resource) {
    return KIND.has(resource);
  }

  private boolean loadItems(Past source, Loader loader, byte[] progressKey) {
    byte[] reached = parts.ledger().latestRows().get(progressKey);
    KeyRange rest = reached == null ? source.all() : new KeyRange(reached, source.all().to());
    for (List<Past.Row> rows : source.steps(parts.ledger(), rest)) {
      for (int i = 0; i < rows.size(); i++) {
        Past.Row row = rows.get(i);
        if (row.item() != null) {
          loader.add(ItemCodec.decode(row.item()));
        }
        if ((loader.isFull() || i == rows.size() - 1)
            && !loader.flush(batch -> batch.put(progressKey, row.rowKey()))) {
          return false;
        }
      }
    }
    return true;
  }

  private ObjectNode start(
      Parameters request,
      Catalog catalog,
      ObjectNode create,
      Past source,
      TableDefinition.Origin origin) {
    request.require("TargetTableName");
    String target = Objects.requireNonNullElse(request.name("TargetTableName"), "");
    if (request.has("BillingModeOverride")) {
      TableRequests.setBillingMode(
          create, request.oneOf("BillingModeOverride", "PROVISIONED", "PAY_PER_REQUEST"));
    }
    request.check();
    OVERRIDES.forEach(
        (override, part) -> {
          if (request.has(override)) {
            create.set(part, request.json().get(override));
          }
        });
    TableRequests.dropUnused(create.put("TableName", target));
    if (catalog.find(target) != null) {
      throw new DynamoException(ErrorType.TABLE_ALREADY_EXISTS, "Table already exists: " + target);
    }
    return TableOperations.describeNew(
        parts
            .tables()
            .create(
                new Parameters(create),
                draft -> {
                  draft.origin = origin;
                  draft.resources.add(
                      source.heldBy(
                          KIND.create(draft.newId(), new Restore(source, target, draft.base().id()))
                              .started()));
                }));
  }
}
