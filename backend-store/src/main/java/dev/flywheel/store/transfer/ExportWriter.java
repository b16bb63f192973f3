package dev.flywheel.store.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.store.bucket.Buckets;
import dev.flywheel.store.catalog.Stamps;
import dev.flywheel.store.disk.ItemCodec;
import dev.flywheel.store.format.ExportLines;
import dev.flywheel.store.format.Format;
import dev.flywheel.store.history.Past;
import dev.flywheel.store.job.StoreParts;
import dev.flywheel.store.partition.HashRange;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Writes one export's objects: its data, and last its manifests. */
final class ExportWriter {
  /** A partition gets another file after this many bytes of lines, so that each fits one upload. */
  private static final long FILE_BYTES = 256 << 20;

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final StoreParts parts;
  private final Buckets buckets;
  private final Export export;
  private final int id;
  private final ByteArrayOutputStream manifest = new ByteArrayOutputStream();
  private int files;
  private long items;
  private long sizeBytes;

  /** What is left of the partition being written. */
  private @Nullable KeyRange rest;

  ExportWriter(StoreParts parts, Buckets buckets, Export export, int id) {
    this.parts = parts;
    this.buckets = buckets;
    this.export = export;
    this.id = id;
  }

  /** Returns the export as it has ended. */
  Export write() throws IOException {
    put("_started", new byte[0]);
    for (HashRange partition : export.partitions()) {
      for (rest = export.source().of(partition); rest != null; ) {
        writeDataFile();
      }
    }
    Export ended = export.ended(Ending.completed(parts.clock().millis()), items, sizeBytes);
    putManifest("manifest-files", manifest.toByteArray());
    putManifest("manifest-summary", Json.bytes(summaryOf(ended)));
    return ended;
  }

  private void writeDataFile() throws IOException {
    String name =
        UUID.nameUUIDFromBytes((export.tableId() + export.folder(id) + files++).getBytes(UTF_8))
            .toString()
            .replace("-", "");
    String key =
        (export.incremental() ? export.root() : export.folder(id))
            + "data/"
            + name
            + (export.format() == Format.ION ? ".ion.gz" : ".json.gz");
    MessageDigest md5 = md5();
    long before = items;
    buckets.write(
        export.bucket(),
        key,
        file -> {
          try (OutputStream out =
              new BufferedOutputStream(
                  new GZIPOutputStream(new DigestOutputStream(file, md5), 64 * 1024), 64 * 1024)) {
            writeLines(out);
          }
        });
    byte[] hash = md5.digest();
    manifest.writeBytes(
        Json.bytes(
            Json.object()
                .put("itemCount", items - before)
                .put("md5Checksum", Base64.getEncoder().encodeToString(hash))
                .put("etag", HexFormat.of().formatHex(hash))
                .put("dataFileS3Key", key)));
    manifest.write('\n');
  }

  private void writeLines(OutputStream out) throws IOException {
    for (long written = 0; rest != null && written < FILE_BYTES; ) {
      parts.background().requireOpen();
      List<Past.Row> rows =
          export
              .source()
              .read(parts.ledger(), rest, Math.max(export.until(), export.source().stamp()));
      rest = rows.isEmpty() ? null : Past.rest(rest, rows);
      for (Past.Row row : rows) {
        byte[] line = export.incremental() ? changeIn(row) : itemIn(row);
        if (line != null) {
          out.write(line);
          out.write('\n');
          written += line.length;
          items++;
        }
      }
    }
  }

  private byte @Nullable [] itemIn(Past.Row row) {
    Item item = decode(row.item());
    return item == null ? null : ExportLines.ofItem(export.format(), item);
  }

  private byte @Nullable [] changeIn(Past.Row row) {
    if (row.changedAt() == 0) {
      return null;
    }
    Item before = decode(row.item());
    Item after = decode(row.later());
    Item either = after != null ? after : before;
    return either == null
        ? null
        : ExportLines.ofChange(
            export.format(),
            row.changedAt(),
            export.key().keyOf(either),
            export.view().equals("NEW_IMAGE") ? null : before,
            after);
  }

  private @Nullable Item decode(byte @Nullable [] encoded) {
    Item item = encoded == null ? null : ItemCodec.decode(encoded);
    sizeBytes += item == null ? 0 : item.size();
    return item;
  }

  private ObjectNode summaryOf(Export ended) {
    ObjectNode description = ended.describe(parts.ledger().latestCatalog().region(), id);
    ObjectNode summary =
        Json.object().put("version", export.incremental() ? "2023-08-01" : "2020-06-30");
    for (String field :
        List.of(
            "ExportArn",
            "TableArn",
            "TableId",
            "S3Bucket",
            "S3Prefix",
            "S3SseAlgorithm",
            "S3SseKmsKeyId",
            "BilledSizeBytes",
            "ItemCount",
            "ExportType")) {
      summary.set(
          Character.toLowerCase(field.charAt(0)) + field.substring(1), description.get(field));
    }
    summary
        .put("startTime", time(export.startedAt()))
        .put("endTime", time(requireNonNull(ended.ending()).at()))
        .put("manifestFilesS3Key", export.folder(id) + "manifest-files.json")
        .put("outputFormat", export.format().name());
    String from = time(Stamps.toMillis(export.source().stamp()));
    return export.incremental()
        ? summary
            .put("exportFromTime", from)
            .put("exportToTime", time(Stamps.toMillis(export.until())))
            .put("outputView", export.view())
        : summary.put("exportTime", from);
  }

  private void putManifest(String name, byte[] json) throws IOException {
    put(name + ".md5", Base64.getEncoder().encode(md5().digest(json)));
    put(name + ".json", json);
  }

  private void put(String name, byte[] bytes) throws IOException {
    buckets.write(export.bucket(), export.folder(id) + name, out -> out.write(bytes));
  }

  private static String time(long epochMillis) {
    return TIME.format(Instant.ofEpochMilli(epochMillis));
  }

  private static MessageDigest md5() {
    try {
      return MessageDigest.getInstance("MD5");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has MD5", e);
    }
  }
}
