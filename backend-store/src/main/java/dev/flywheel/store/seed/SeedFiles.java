package dev.flywheel.store.seed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.store.format.Compression;
import dev.flywheel.store.format.FileSettings;
import dev.flywheel.store.format.Format;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.input.BOMInputStream;

/** Sorts a seed's files into tables and their items. */
final class SeedFiles {
  private static final Pattern DATA =
      Pattern.compile(
          "(?i)(?<name>.+?)\\.(?<format>csv|tsv|jsonl?|ndjson|ion)(?:\\.(?<compression>gz|zstd?))?");

  /** Notes, and what an export holds besides its data. */
  private static final Pattern IGNORED =
      Pattern.compile("(?i).*\\.(md|txt)|readme|_started|manifest-(files|summary)\\..*");

  /** A file that is not a list of lines is read whole. */
  private static final long MAX_DOCUMENT_BYTES = 8 << 20;

  /** A table, and what goes into it. */
  record SeedTable(Path definedIn, ObjectNode create, List<Listed> items, List<DataFile> files) {}

  /** The items that a document lists. */
  record Listed(Path file, List<JsonNode> items) {}

  record DataFile(Path file, FileSettings settings) {}

  private final Path root;
  private final Map<String, SeedTable> tables = new LinkedHashMap<>();
  private final List<Listed> listed = new ArrayList<>();
  private final List<DataFile> data = new ArrayList<>();

  private SeedFiles(Path root) {
    this.root = root;
  }

  /** The tables by name. Throws with a message that names the file at fault. */
  static Map<String, SeedTable> read(Path path) throws IOException {
    if (!Files.isReadable(path)) {
      throw new IOException(path + (Files.exists(path) ? " cannot be read" : " does not exist"));
    }
    SeedFiles seed = new SeedFiles(path);
    try (Stream<Path> all = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
      for (Path file : all.filter(Files::isRegularFile).filter(seed::isWanted).sorted().toList()) {
        seed.sort(file);
      }
    } catch (UncheckedIOException e) {
      throw new IOException(path + " cannot be read: " + e.getCause(), e);
    }
    for (Listed items : seed.listed) {
      seed.tableFor(items.file).items.add(items);
    }
    for (DataFile file : seed.data) {
      seed.tableFor(file.file).files.add(file);
    }
    if (seed.tables.isEmpty()) {
      throw new IOException(path + " defines no table");
    }
    return seed.tables;
  }

  private boolean isWanted(Path file) {
    return file.equals(root)
        || (!IGNORED.matcher(file.getFileName().toString()).matches()
            && !("/" + root.relativize(file)).contains("/."));
  }

  private void sort(Path file) throws IOException {
    Matcher name = DATA.matcher(file.getFileName().toString());
    if (!name.matches()) {
      throw new IOException(
          file + " is not a .json, .jsonl, .ion, .csv or .tsv file, plain or with .gz or .zst");
    }
    String format = name.group("format").toLowerCase(Locale.ROOT);
    String packed = name.group("compression");
    if (format.equals("json") && packed == null && !holdsLines(file)) {
      readDocument(file);
      return;
    }
    data.add(
        new DataFile(
            file,
            new FileSettings(
                format.endsWith("sv")
                    ? Format.CSV
                    : format.equals("ion") ? Format.ION : Format.DYNAMODB_JSON,
                packed == null
                    ? Compression.NONE
                    : packed.equalsIgnoreCase("gz") ? Compression.GZIP : Compression.ZSTD,
                format.equals("tsv") ? '\t' : ',',
                List.of())));
  }

  private static boolean holdsLines(Path file) throws IOException {
    try (InputStream in = open(file)) {
      return new String(in.readNBytes(1024), UTF_8).matches("(?s)\\s*(\\{\\s*\"Item\".*)?");
    }
  }

  private void readDocument(Path file) throws IOException {
    if (Files.size(file) > MAX_DOCUMENT_BYTES) {
      throw new IOException(
          file + " is larger than 8 MB: give so many items as lines of {\"Item\":{...}}");
    }
    JsonNode document;
    try (InputStream in = open(file)) {
      document =
          new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).readTree(in);
    } catch (JsonProcessingException e) {
      throw new IOException(
          file
              + (e.getLocation() == null ? "" : ", line " + e.getLocation().getLineNr())
              + ": not valid JSON in UTF-8",
          e);
    }
    if (document.path("Items").isArray()) {
      listed.add(new Listed(file, document.path("Items").valueStream().toList()));
    } else if (document.path("DataModel").isArray()) {
      for (JsonNode table : document.path("DataModel")) {
        define(file, Definitions.fromWorkbench(table))
            .items
            .add(new Listed(file, Definitions.itemsInWorkbench(table)));
      }
    } else {
      for (JsonNode table : document.isArray() ? document : List.of(document)) {
        ObjectNode create = Definitions.fromApi(table);
        if (create == null) {
          throw new IOException(
              file
                  + " is neither a CreateTable request, a table's description, a NoSQL Workbench model nor items");
        }
        var unused = define(file, create);
      }
    }
  }

  private SeedTable define(Path file, ObjectNode create) throws IOException {
    SeedTable table = new SeedTable(file, create, new ArrayList<>(), new ArrayList<>());
    SeedTable earlier = tables.put(create.path("TableName").asText(), table);
    if (earlier != null) {
      throw new IOException(
          file
              + " defines the table "
              + create.path("TableName").asText()
              + ", and so does "
              + earlier.definedIn);
    }
    return table;
  }

  /** The table that the file is named after, or else a folder that it lies in. */
  private SeedTable tableFor(Path file) throws IOException {
    List<String> names =
        new ArrayList<>(
            List.of(DATA.matcher(file.getFileName().toString()).replaceFirst("${name}")));
    root.relativize(file).forEach(part -> names.add(part.toString()));
    return names.stream()
        .map(tables::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow(
            () ->
                new IOException(
                    file
                        + " holds items, but the seed defines no table "
                        + names.get(0)
                        + ". Name the file or its folder after its table."));
  }

  private static InputStream open(Path file) throws IOException {
    return BOMInputStream.builder().setPath(file).get();
  }
}
