package dev.flywheel.store.catalog;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.Rows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Stores definitions as JSON, one row each. */
final class CatalogRows {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private CatalogRows() {}

  static Catalog load(Rows rows) {
    NavigableMap<String, StreamDefinition> streams = new TreeMap<>();
    for (StreamDefinition stream : all(rows, Keyspace.STREAMS, StreamDefinition.class)) {
      streams.put(stream.arn(), stream);
    }
    NavigableMap<String, Table> tables = new TreeMap<>();
    for (TableDefinition table : all(rows, Keyspace.TABLES, TableDefinition.class)) {
      StreamDefinition stream = table.streamArn() == null ? null : streams.get(table.streamArn());
      tables.put(
          table.name(),
          new Table(table, stream != null && stream.enabled() ? stream : null, null, rows));
    }
    int nextId = all(rows, Keyspace.NEXT_ID, Integer.class).stream().findFirst().orElse(1);
    return new Catalog(tables, streams, nextId);
  }

  static void put(Batch batch, Keyspace keyspace, int id, Object definition) {
    try {
      batch.put(keyspace.ofStore().int32(id).bytes(), MAPPER.writeValueAsBytes(definition));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Removes a definition, and every row that its id owns. */
  static void drop(Batch batch, Keyspace keyspace, int id) {
    batch.delete(keyspace.ofStore().int32(id).bytes());
    batch.delete(Keyspace.allOf(id));
  }

  private static <T> List<T> all(Rows rows, Keyspace keyspace, Class<T> type) {
    List<T> all = new ArrayList<>();
    rows.forEach(
        keyspace.ofStore().range(),
        (key, value) -> {
          try {
            all.add(MAPPER.readValue(value, type));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    return all;
  }
}
