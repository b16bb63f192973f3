package dev.flywheel.store.table;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.store.catalog.Arns;
import dev.flywheel.store.catalog.IndexDefinition;
import dev.flywheel.store.catalog.Replication;
import dev.flywheel.store.catalog.StreamDefinition;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.TableDefinition;
import dev.flywheel.store.catalog.Throughput;
import java.math.BigDecimal;
import java.util.List;

/** Renders a {@code TableDescription}. */
public final class TableDescription {
  private static final String GLOBAL = "GlobalSecondaryIndexes";
  private static final String LOCAL = "LocalSecondaryIndexes";

  /** What a new on-demand table serves at once. */
  private static final Throughput WARM = new Throughput(true, 12_000, 4000);

  private TableDescription() {}

  /** With the status that the table has. */
  public static ObjectNode of(Table table) {
    TableDefinition definition = table.definition();
    Replication replication = definition.replication();
    return of(
        table,
        definition.creating()
            ? "CREATING"
            : replication != null && replication.changing() ? "UPDATING" : "ACTIVE");
  }

  static ObjectNode of(Table table, String status) {
    TableDefinition definition = table.definition();
    ObjectNode json =
        Json.object()
            .put("TableName", table.name())
            .put("TableArn", definition.arn())
            .put("TableId", definition.uuid())
            .put("TableStatus", status)
            .put("CreationDateTime", BigDecimal.valueOf(definition.createdAt(), 3))
            .put("ItemCount", table.tally(null).count())
            .put("TableSizeBytes", table.tally(null).size());
    ArrayNode attributes = json.putArray("AttributeDefinitions");
    KeyDefinitions.inUse(table.key(), definition.indexes())
        .forEach(
            (name, type) ->
                attributes
                    .addObject()
                    .put("AttributeName", name)
                    .put("AttributeType", type.name()));
    json.set("KeySchema", table.key().toJson());
    addThroughput(json, definition.throughput());
    for (IndexDefinition index : definition.indexes()) {
      String indexStatus = index.backfilling() || status.equals("CREATING") ? "CREATING" : "ACTIVE";
      addIndex(json, definition, index, indexStatus)
          .put("ItemCount", table.tally(index).count())
          .put("IndexSizeBytes", table.tally(index).size());
    }
    addStream(json, table);
    addSettings(json, definition);
    addOrigin(json, definition);
    addReplicas(json, table);
    return json;
  }

  static ObjectNode ofDeleted(Table table) {
    return of(table, "DELETING")
        .remove(List.of("CreationDateTime", "KeySchema", "AttributeDefinitions", GLOBAL, LOCAL));
  }

  /** Adds an index that the request being answered has dropped. */
  static void addDropped(ObjectNode description, Table table, IndexDefinition index) {
    addIndex(description, table.definition(), index, "DELETING");
  }

  private static ObjectNode addIndex(
      ObjectNode description, TableDefinition table, IndexDefinition index, String status) {
    ObjectNode json =
        description
            .withArrayProperty(index.global() ? GLOBAL : LOCAL)
            .addObject()
            .put("IndexName", index.name())
            .put("IndexArn", table.arnOf(index));
    json.set("KeySchema", index.key().toJson());
    ObjectNode projection =
        json.putObject("Projection").put("ProjectionType", index.projection().name());
    index
        .nonKeyAttributes()
        .forEach(name -> projection.withArrayProperty("NonKeyAttributes").add(name));
    if (index.global()) {
      addThroughput(json.put("IndexStatus", status), index.throughput());
    }
    return index.backfilling() ? json.put("Backfilling", true) : json;
  }

  private static void addThroughput(ObjectNode json, Throughput throughput) {
    boolean onDemand = throughput.onDemand();
    json.putObject("ProvisionedThroughput")
        .put("NumberOfDecreasesToday", 0)
        .put("ReadCapacityUnits", onDemand ? 0 : throughput.read())
        .put("WriteCapacityUnits", onDemand ? 0 : throughput.write());
    if (onDemand && !throughput.equals(Throughput.ON_DEMAND)) {
      json.putObject("OnDemandThroughput")
          .put("MaxReadRequestUnits", throughput.read())
          .put("MaxWriteRequestUnits", throughput.write());
    }
    Throughput warm = onDemand ? WARM : throughput;
    json.putObject("WarmThroughput")
        .put("ReadUnitsPerSecond", warm.read())
        .put("WriteUnitsPerSecond", warm.write())
        .put("Status", "ACTIVE");
  }

  private static void addStream(ObjectNode json, Table table) {
    String arn = table.definition().streamArn();
    if (arn != null) {
      json.put("LatestStreamArn", arn)
          .put("LatestStreamLabel", arn.substring(arn.lastIndexOf('/') + 1));
    }
    StreamDefinition stream = table.stream();
    if (stream != null) {
      json.putObject("StreamSpecification")
          .put("StreamEnabled", true)
          .put("StreamViewType", stream.viewType().name());
    }
  }

  private static void addSettings(ObjectNode json, TableDefinition table) {
    TableDefinition.Settings settings = table.settings();
    json.put("DeletionProtectionEnabled", settings.deletionProtection());
    if (table.throughput().onDemand() || settings.onDemandSince() != 0) {
      json.putObject("BillingModeSummary")
          .put("BillingMode", table.throughput().onDemand() ? "PAY_PER_REQUEST" : "PROVISIONED")
          .put(
              "LastUpdateToPayPerRequestDateTime", BigDecimal.valueOf(settings.onDemandSince(), 3));
    }
    if (settings.tableClass() != null) {
      json.putObject("TableClassSummary").put("TableClass", settings.tableClass());
    }
    if (settings.kmsKey() != null) {
      json.putObject("SSEDescription")
          .put("Status", "ENABLED")
          .put("SSEType", "KMS")
          .put("KMSMasterKeyArn", KmsKeys.arnOf(table.region(), settings.kmsKey()));
    }
  }

  private static void addOrigin(ObjectNode json, TableDefinition table) {
    TableDefinition.Origin origin = table.origin();
    if (origin != null && origin.table() != null) {
      String source = Arns.table(table.region(), origin.table());
      ObjectNode summary =
          json.putObject("RestoreSummary")
              .put("SourceTableArn", source)
              .put("RestoreDateTime", BigDecimal.valueOf(origin.time(), 3))
              .put("RestoreInProgress", origin.loading());
      if (origin.backup() != null) {
        summary.put("SourceBackupArn", source + "/backup/" + origin.backup());
      }
    }
  }

  private static void addReplicas(ObjectNode json, Table table) {
    Replication replication = table.definition().replication();
    if (replication == null) {
      return;
    }
    ArrayNode replicas = json.put("GlobalTableVersion", "2019.11.21").putArray("Replicas");
    replication
        .others(table.definition().region())
        .forEach(
            (region, member) -> {
              ObjectNode replica =
                  replicas
                      .addObject()
                      .put("RegionName", region)
                      .put("ReplicaStatus", member.state().name());
              String problem = table.replicaProblems().get(region);
              if (problem != null) {
                replica.put("ReplicaStatusDescription", problem);
              }
              if (member.overrides().readUnits() > 0) {
                replica
                    .putObject("ProvisionedThroughputOverride")
                    .put("ReadCapacityUnits", member.overrides().readUnits());
              }
              if (member.overrides().tableClass() != null) {
                replica
                    .putObject("ReplicaTableClassSummary")
                    .put("TableClass", member.overrides().tableClass());
              }
            });
  }
}
