package dev.flywheel.store.format;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.table.KeyAttribute;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import dev.flywheel.store.catalog.IndexDefinition;
import dev.flywheel.store.catalog.TableDefinition;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * CSV, also as spreadsheets save it. The attributes of the table's and its indexes' keys get their
 * declared types, all others are strings, and an empty column is left out.
 */
final class CsvItems implements ItemSource {
  /** Those that DynamoDB takes, by name, the likeliest first. */
  private static final List<Map.Entry<Character, String>> DELIMITERS =
      List.of(
          Map.entry(',', "a comma"),
          Map.entry(';', "a semicolon"),
          Map.entry('\t', "a tab"),
          Map.entry('|', "a bar"),
          Map.entry(':', "a colon"),
          Map.entry(' ', "a space"));

  private static final int PEEK_CHARS = 64 * 1024;

  private final Map<String, AttributeType> types = new HashMap<>();
  private final Runnable onEmptyRow;
  private final CSVParser parser;
  private final Iterator<CSVRecord> rows;
  private final List<String> names;
  private long line = 1;

  CsvItems(BufferedReader in, FileSettings settings, TableDefinition table, Runnable onEmptyRow)
      throws IOException {
    this.onEmptyRow = onEmptyRow;
    Stream.concat(Stream.of(table.key()), table.indexes().stream().map(IndexDefinition::key))
        .flatMap(key -> key.attributes().stream())
        .forEach(attribute -> types.put(attribute.name(), attribute.type()));
    List<String> keys = table.key().attributes().stream().map(KeyAttribute::name).toList();
    String first = firstLine(in);
    // Excel's own way to name the delimiter.
    boolean declares = first.matches("sep=.");
    requireDelimiter(
        declares ? first.charAt(4) : delimiterOf(first, settings, keys), settings.delimiter());
    parser = CSVFormat.RFC4180.builder().setDelimiter(settings.delimiter()).get().parse(in);
    rows = parser.iterator();
    if (declares) {
      var unused = nextRow();
    }
    List<String> header = settings.header().isEmpty() ? nextRow() : settings.header();
    names = header == null ? keys : header.stream().map(String::strip).toList();
    for (String key : keys) {
      if (!names.contains(key)) {
        throw new IOException(
            "its header has no column %s, which is part of the table's key. Its columns are %s"
                .formatted(key, names));
      }
    }
    List<String> named = names.stream().filter(name -> !name.isEmpty()).toList();
    if (Set.copyOf(named).size() < named.size()) {
      throw new IOException("its header has two columns of one name");
    }
  }

  @Override
  public @Nullable Item next() throws IOException {
    List<String> row = nextRow();
    if (row == null) {
      return null;
    }
    Map<String, AttributeValue> attributes = new LinkedHashMap<>();
    for (int i = 0; i < row.size(); i++) {
      if (row.get(i).isEmpty()) {
        continue;
      }
      if (i >= names.size() || names.get(i).isEmpty()) {
        throw DynamoException.validation("its column " + (i + 1) + " has no name in the header");
      }
      AttributeType type = types.getOrDefault(names.get(i), AttributeType.S);
      attributes.put(
          names.get(i),
          ValueJson.readScalar(
              type,
              type == AttributeType.S ? row.get(i).replace("\r\n", "\n") : row.get(i).strip()));
    }
    return new Item(attributes);
  }

  @Override
  public long line() {
    return line;
  }

  /** The next that is not empty, or null. */
  private @Nullable List<String> nextRow() throws IOException {
    try {
      while (true) {
        line = parser.getCurrentLineNumber() + 1;
        if (!rows.hasNext()) {
          return null;
        }
        List<String> row = rows.next().toList();
        if (!row.stream().allMatch(String::isBlank)) {
          return row;
        }
        onEmptyRow.run();
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** The first that has more than delimiters, left unread. */
  private static String firstLine(BufferedReader in) throws IOException {
    char[] start = new char[PEEK_CHARS];
    in.mark(PEEK_CHARS);
    int length = IOUtils.read(in, start);
    in.reset();
    return new String(start, 0, length)
        .lines()
        .filter(line -> !line.matches("[\\s,;|:]*"))
        .findFirst()
        .orElse("");
  }

  /** The declared one, unless the first line makes sense only with another. */
  private static char delimiterOf(String first, FileSettings settings, List<String> keys) {
    Predicate<Character> fits =
        delimiter -> {
          // A header's names may hold spaces, so spaces separate only if nothing else does.
          if (delimiter == ' '
              && delimiter != settings.delimiter()
              && first.matches(".*[,;\t|:].*")) {
            return false;
          }
          List<String> columns =
              Stream.of(first.replace("\"", "").split(Pattern.quote(delimiter.toString()), -1))
                  .map(String::strip)
                  .toList();
          return settings.header().isEmpty()
              ? columns.containsAll(keys)
              : columns.size() > 1 || settings.header().size() == 1;
        };
    return Stream.concat(
            Stream.of(settings.delimiter()), DELIMITERS.stream().map(Map.Entry::getKey))
        .filter(fits)
        .findFirst()
        .orElse(settings.delimiter());
  }

  private static void requireDelimiter(char found, char declared) throws IOException {
    if (found != declared) {
      throw new IOException(
          "its columns are separated by " + nameOf(found) + ", and not by " + nameOf(declared));
    }
  }

  private static String nameOf(char delimiter) {
    return DELIMITERS.stream()
            .filter(known -> known.getKey() == delimiter)
            .map(known -> known.getValue() + " ")
            .findFirst()
            .orElse("")
        + "('"
        + (delimiter == '\t' ? "\\t" : delimiter)
        + "')";
  }
}
