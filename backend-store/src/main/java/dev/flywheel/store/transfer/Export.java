package dev.flywheel.store.transfer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.store.catalog.Arns;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.catalog.Stamps;
import dev.flywheel.store.format.Format;
import dev.flywheel.store.history.Past;
import dev.flywheel.store.job.Listing;
import dev.flywheel.store.partition.HashRange;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An export, as it is stored.
 *
 * @param source the table at the export's time, or at the start of an incremental one's window
 * @param until the stamp at which that window ends; 0 for a full export
 */
record Export(
    ObjectNode request,
    long startedAt,
    String tableName,
    String tableId,
    KeySchema key,
    List<HashRange> partitions,
    Past source,
    long until,
    @Nullable Ending ending,
    long itemCount,
    long sizeBytes)
    implements Transfer {
  static final Resource.Kind<Export> KIND = new Resource.Kind<>("export", Export.class);
  static final String INCREMENTAL = "IncrementalExportSpecification";

  @Override
  public String arn(String region, int id) {
    return Arns.table(region, tableName) + "/export/" + Arns.suffix(startedAt, id);
  }

  Export ended(Ending how, long items, long bytes) {
    return new Export(
        request, startedAt, tableName, tableId, key, List.of(), source, until, how, items, bytes);
  }

  boolean incremental() {
    return until != 0;
  }

  String type() {
    return incremental() ? "INCREMENTAL_EXPORT" : "FULL_EXPORT";
  }

  Format format() {
    return Format.valueOf(request.path("ExportFormat").asText(Format.DYNAMODB_JSON.name()));
  }

  String view() {
    return request.path(INCREMENTAL).path("ExportViewType").asText("NEW_AND_OLD_IMAGES");
  }

  String bucket() {
    return request.path("S3Bucket").asText();
  }

  /** What the keys of all exports to its prefix start with. */
  String root() {
    String prefix = request.path("S3Prefix").asText("");
    return prefix + (prefix.isEmpty() || prefix.endsWith("/") ? "" : "/") + "AWSDynamoDB/";
  }

  String folder(int id) {
    return root() + Arns.suffix(startedAt, id) + "/";
  }

  /** Its {@code ExportDescription}. */
  ObjectNode describe(String region, int id) {
    ObjectNode json =
        request
            .deepCopy()
            .retain("ClientToken", "S3Bucket", "S3BucketOwner", "S3Prefix", "S3SseKmsKeyId")
            .put("ExportArn", arn(region, id))
            .put("TableArn", Arns.table(region, tableName))
            .put("TableId", tableId)
            .put("StartTime", Listing.seconds(startedAt))
            .put("ExportFormat", format().name())
            .put("ExportType", type())
            .put("S3SseAlgorithm", request.path("S3SseAlgorithm").asText("AES256"));
    BigDecimal from = Listing.seconds(Stamps.toMillis(source.stamp()));
    if (incremental()) {
      json.putObject(INCREMENTAL)
          .put("ExportFromTime", from)
          .put("ExportToTime", Listing.seconds(Stamps.toMillis(until)))
          .put("ExportViewType", view());
    } else {
      json.put("ExportTime", from);
    }
    if (ending != null && ending.failureCode() == null) {
      json.put("ExportManifest", folder(id) + "manifest-summary.json")
          .put("ItemCount", itemCount)
          .put("BilledSizeBytes", sizeBytes);
    }
    return Ending.describe(ending, json, "ExportStatus");
  }
}
