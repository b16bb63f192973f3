package dev.flywheel.store.transfer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.protocol.table.TableNames;
import dev.flywheel.store.bucket.Buckets;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.catalog.Stamps;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.history.Past;
import dev.flywheel.store.history.Recovery;
import dev.flywheel.store.job.Listing;
import dev.flywheel.store.job.StoreParts;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;

/** ExportTableToPointInTime, DescribeExport and ListExports. */
public final class Exports {
  private static final Duration LONGEST_WINDOW = Duration.ofHours(24);
  private static final int PAGE = 25;

  private final StoreParts parts;
  private final Buckets buckets;

  public Exports(StoreParts parts, Buckets buckets) {
    this.parts = parts;
    this.buckets = buckets;
  }

  public ObjectNode start(Parameters request) {
    String arn = request.requiredText("TableArn", 1, 1024);
    String bucket = request.requiredText("S3Bucket", 1, 255);
    String prefix = Objects.requireNonNullElse(request.text("S3Prefix", 0, 1024), "");
    request.oneOf("ExportFormat", "DYNAMODB_JSON", "ION");
    request.oneOf("S3SseAlgorithm", "AES256", "KMS");
    boolean incremental =
        request
            .oneOf("ExportType", "FULL_EXPORT", "INCREMENTAL_EXPORT")
            .equals("INCREMENTAL_EXPORT");
    Parameters window = request.structure(Export.INCREMENTAL);
    window.oneOf("ExportViewType", "NEW_AND_OLD_IMAGES", "NEW_IMAGE");
    request.check();
    buckets.check(bucket, prefix);
    if (incremental
        ? !window.has("ExportFromTime") || request.has("ExportTime")
        : request.has(Export.INCREMENTAL)) {
      throw DynamoException.validation(
          "An incremental export takes an IncrementalExportSpecification with an ExportFromTime, and a full one an ExportTime");
    }
    long now = parts.clock().millis();
    return parts
        .editor()
        .exclusively(
            catalog ->
                describe(
                    catalog,
                    Transfer.repeatedBy(
                            request, Export.KIND, catalog, now, ErrorType.EXPORT_CONFLICT)
                        .orElseGet(
                            () -> {
                              Table table = catalog.requireSource(arn);
                              Past source =
                                  Recovery.at(
                                      parts,
                                      table,
                                      incremental
                                          ? window.millis("ExportFromTime")
                                          : request.millis("ExportTime"),
                                      ErrorType.INVALID_EXPORT_TIME);
                              long until =
                                  incremental
                                      ? Recovery.at(
                                              parts,
                                              table,
                                              window.millis("ExportToTime"),
                                              ErrorType.INVALID_EXPORT_TIME)
                                          .stamp()
                                      : 0;
                              if (incremental
                                  && (until <= source.stamp()
                                      || Stamps.toMillis(until - source.stamp())
                                          > LONGEST_WINDOW.toMillis())) {
                                throw new DynamoException(
                                    ErrorType.INVALID_EXPORT_TIME,
                                    "ExportToTime must be after ExportFromTime, by at most 24 hours");
                              }
                              Export export =
                                  new Export(
                                      Transfer.kept(request),
                                      now,
                                      table.name(),
                                      table.definition().uuid(),
                                      table.key(),
                                      table.definition().partitions(),
                                      source,
                                      until,
                                      null,
                                      0,
                                      0);
                              return parts
                                  .editor()
                                  .add(
                                      id ->
                                          source
                                              .heldBy(Export.KIND.create(id, export).started())
                                              .expiringAt(now + Transfer.LIFETIME.toMillis()));
                            })));
  }

  public static ObjectNode describe(Parameters request, Catalog catalog) {
    return describe(
        catalog,
        Transfer.require(request, "ExportArn", Export.KIND, catalog, ErrorType.EXPORT_NOT_FOUND));
  }

  public static ObjectNode list(Parameters request, Catalog catalog) {
    String table = request.text("TableArn", 1, 1024);
    return Listing.page(
        request,
        request.number("MaxResults", 1, PAGE, PAGE),
        Export.KIND
            .in(catalog)
            .filter(
                one ->
                    table == null
                        || TableNames.nameIn(table).equals(Export.KIND.stateOf(one).tableName())),
        "ExportSummaries",
        one ->
            Export.KIND
                .stateOf(one)
                .describe(catalog.region(), one.id())
                .retain("ExportArn", "ExportStatus", "ExportType"));
  }

  /** Writes an export. After a crash it starts again, and writes the same objects. */
  public void write(Resource resource) {
    Export export = Export.KIND.stateOf(resource);
    Export ended;
    try {
      ended = new ExportWriter(parts, buckets, export, resource.id()).write();
    } catch (IOException e) {
      parts.background().requireOpen();
      ended = export.ended(Ending.failed(parts.clock().millis(), e), 0, 0);
    }
    Export result = ended;
    parts.editor().update(resource.id(), now -> Export.KIND.with(now, result).finished());
  }

  public static boolean has(Resource resource) {
    return Export.KIND.has(resource);
  }

  private static ObjectNode describe(Catalog catalog, Resource resource) {
    return Json.object()
        .set(
            "ExportDescription",
            Export.KIND.stateOf(resource).describe(catalog.region(), resource.id()));
  }
}
