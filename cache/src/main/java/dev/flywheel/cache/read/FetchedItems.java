package dev.flywheel.cache.read;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.cache.entry.Bodies;
import dev.flywheel.cache.entry.Entry;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A reply to a BatchGetItem of whole items, in which order means nothing, read by key. */
final class FetchedItems {
  private static final Answer ABSENT = answer(Bodies.ABSENT, 0);

  private record Table(Map<Item, Answer> found, Set<Item> unprocessed) {}

  private final JsonNode reply;
  private final Map<String, Table> tables = new HashMap<>();

  FetchedItems(JsonNode reply) {
    this.reply = reply;
  }

  /** What GetItem would have answered, or null if the key was left unprocessed. */
  @Nullable Answer find(Lookup.OfItem lookup) {
    String name = lookup.tableName();
    if (!reply.path("Responses").has(name)) {
      return null; // A reply that is silent on the table proves no absence.
    }
    Table table =
        tables.computeIfAbsent(name, unused -> index(name, lookup.key().table().schema().key()));
    return table.unprocessed().contains(lookup.primaryKey())
        ? null
        : table.found().getOrDefault(lookup.primaryKey(), ABSENT);
  }

  private Table index(String name, KeySchema schema) {
    Table table = new Table(new HashMap<>(), new HashSet<>());
    for (JsonNode json : reply.path("Responses").path(name)) {
      Item item = ValueJson.readItem(json);
      table.found().put(schema.keyOf(item), answer(Bodies.ofItem(json), item.size()));
    }
    for (JsonNode key : reply.path("UnprocessedKeys").path(name).path("Keys")) {
      table.unprocessed().add(ValueJson.readItem(key));
    }
    return table;
  }

  private static Answer answer(byte[] body, int size) {
    int halfUnits = Entry.halfUnitsFor(size);
    return new Answer(body, null, halfUnits, 2 * halfUnits);
  }
}
