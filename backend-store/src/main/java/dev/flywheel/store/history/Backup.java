package dev.flywheel.store.history;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.store.catalog.Arns;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.catalog.TableDraft;
import dev.flywheel.store.job.Listing;
import dev.flywheel.store.table.TableDescription;
import dev.flywheel.store.table.TableRequests;
import org.jspecify.annotations.Nullable;

/**
 * A backup, as it is stored.
 *
 * @param items where its items are: in its table's past while they are being copied
 * @param table the table's description then
 * @param create the CreateTable request that makes such a table
 */
record Backup(
    String name,
    boolean system,
    long createdAt,
    Past items,
    ObjectNode table,
    ObjectNode create,
    @Nullable String timeToLive) {
  static final Resource.Kind<Backup> KIND = new Resource.Kind<>("backup", Backup.class);

  static Backup of(String name, boolean system, TableDraft draft, Past items) {
    return new Backup(
        name,
        system,
        draft.now(),
        items,
        TableDescription.of(draft.table()),
        TableRequests.toCreate(draft.table()),
        draft.timeToLive == null ? null : draft.timeToLive.attribute());
  }

  Backup withItems(Past copied) {
    return new Backup(name, system, createdAt, copied, table, create, timeToLive);
  }

  String tableName() {
    return table.path("TableName").asText();
  }

  String arn(String region, int id) {
    return Arns.table(region, tableName()) + "/backup/" + Arns.suffix(createdAt, id);
  }

  /** Its {@code BackupDetails}. */
  ObjectNode details(String region, Resource resource) {
    ObjectNode json =
        Json.object()
            .put("BackupArn", arn(region, resource.id()))
            .put("BackupName", name)
            .put("BackupSizeBytes", table.path("TableSizeBytes").asLong())
            .put("BackupStatus", resource.running() ? "CREATING" : "AVAILABLE")
            .put("BackupType", system ? "SYSTEM" : "USER")
            .put("BackupCreationDateTime", Listing.seconds(createdAt));
    return system ? json.put("BackupExpiryDateTime", Listing.seconds(resource.expiresAt())) : json;
  }

  ObjectNode summary(String region, Resource resource) {
    return details(region, resource).setAll(identity(region));
  }

  /** Its {@code BackupDescription}. */
  ObjectNode description(String region, Resource resource) {
    ObjectNode json = Json.object().set("BackupDetails", details(region, resource));
    ObjectNode source = json.putObject("SourceTableDetails").setAll(identity(region));
    source.setAll(
        table.deepCopy().retain("TableSizeBytes", "KeySchema", "ItemCount", "OnDemandThroughput"));
    source.set("TableCreationDateTime", table.get("CreationDateTime"));
    source.set("BillingMode", create.get("BillingMode"));
    source.set(
        "ProvisionedThroughput",
        table
            .withObjectProperty("ProvisionedThroughput")
            .deepCopy()
            .without("NumberOfDecreasesToday"));
    ObjectNode features =
        json.putObject("SourceTableFeatureDetails")
            .setAll(create.deepCopy().retain("GlobalSecondaryIndexes", "LocalSecondaryIndexes"));
    features.setAll(table.deepCopy().retain("SSEDescription"));
    if (table.has("StreamSpecification")) {
      features.set("StreamDescription", table.get("StreamSpecification"));
    }
    if (timeToLive != null) {
      features
          .putObject("TimeToLiveDescription")
          .put("TimeToLiveStatus", "ENABLED")
          .put("AttributeName", timeToLive);
    }
    return json;
  }

  private ObjectNode identity(String region) {
    return Json.object()
        .put("TableName", tableName())
        .put("TableId", table.path("TableId").asText())
        .put("TableArn", Arns.table(region, tableName()));
  }
}
