package dev.flywheel.store.transfer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.store.catalog.Arns;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.format.FileSettings;
import dev.flywheel.store.job.Listing;
import org.jspecify.annotations.Nullable;

/**
 * An import, as it is stored.
 *
 * @param tableOwner the id of its table in the catalog
 */
record Import(
    ObjectNode request,
    long startedAt,
    String tableName,
    String tableId,
    int tableOwner,
    FileSettings settings,
    @Nullable Ending ending)
    implements Transfer {
  static final Resource.Kind<Import> KIND = new Resource.Kind<>("import", Import.class);

  @Override
  public String arn(String region, int id) {
    return Arns.table(region, tableName) + "/import/" + Arns.suffix(startedAt, id);
  }

  Import ended(Ending how) {
    return new Import(request, startedAt, tableName, tableId, tableOwner, settings, how);
  }

  String bucket() {
    return request.at("/S3BucketSource/S3Bucket").asText();
  }

  String prefix() {
    return request.at("/S3BucketSource/S3KeyPrefix").asText("");
  }

  /** Its {@code ImportTableDescription}. */
  ObjectNode describe(String region, int id, ImportProgress progress) {
    ObjectNode json =
        request
            .deepCopy()
            .retain(
                "ClientToken",
                "S3BucketSource",
                "InputFormat",
                "InputFormatOptions",
                "TableCreationParameters")
            .put("ImportArn", arn(region, id))
            .put("TableArn", Arns.table(region, tableName))
            .put("TableId", tableId)
            .put("InputCompressionType", settings.compression().name())
            .put("StartTime", Listing.seconds(startedAt))
            .put("ProcessedItemCount", progress.items + progress.errors)
            .put("ImportedItemCount", progress.items)
            .put("ErrorCount", progress.errors)
            .put("ProcessedSizeBytes", progress.bytesBeforeObject + progress.bytesOfObject);
    return Ending.describe(ending, json, "ImportStatus");
  }
}
