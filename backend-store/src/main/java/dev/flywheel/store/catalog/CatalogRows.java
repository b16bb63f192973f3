package dev.flywheel.store.catalog;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.table.TableNames;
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
  static final ObjectMapper MAPPER = new ObjectMapper();

  private CatalogRows() {}

  /** Gives every definition the store's present region. */
  static Catalog load(Rows rows, String region) {
    NavigableMap<String, StreamDefinition> streams = new TreeMap<>();
    for (ObjectNode stored : all(rows, Keyspace.STREAMS, ObjectNode.class)) {
      StreamDefinition stream =
          MAPPER.convertValue(stored.put("region", region), StreamDefinition.class);
      streams.put(stream.arn(), stream);
    }
    NavigableMap<String, Table> tables = new TreeMap<>();
    for (ObjectNode stored : all(rows, Keyspace.TABLES, ObjectNode.class)) {
      TableDefinition table = MAPPER.convertValue(inRegion(stored, region), TableDefinition.class);
      StreamDefinition stream = table.streamArn() == null ? null : streams.get(table.streamArn());
      tables.put(
          table.name(),
          new Table(table, stream != null && stream.enabled() ? stream : null, null, rows));
    }
    NavigableMap<Integer, Resource> resources = new TreeMap<>();
    all(rows, Keyspace.RESOURCES, Resource.class).forEach(one -> resources.put(one.id(), one));
    int nextId = all(rows, Keyspace.NEXT_ID, Integer.class).stream().findFirst().orElse(1);
    return new Catalog(tables, streams, resources, nextId, region);
  }

  private static ObjectNode inRegion(ObjectNode table, String region) {
    if (table.hasNonNull("replication") && !table.path("region").asText().equals(region)) {
      throw new WrongRegionException(table.path("name").asText(), table.path("region").asText());
    }
    if (table.hasNonNull("streamArn")) {
      String arn = table.get("streamArn").asText();
      table.put(
          "streamArn",
          Arns.table(region, TableNames.nameIn(arn)) + arn.substring(arn.indexOf("/stream/")));
    }
    return table.put("region", region);
  }

  static void put(Batch batch, Keyspace keyspace, int id, Object definition) {
    try {
      batch.put(keyspace.ofStore().int32(id).bytes(), MAPPER.writeValueAsBytes(definition));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void remove(Batch batch, Keyspace keyspace, int id) {
    batch.delete(keyspace.ofStore().int32(id).bytes());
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
