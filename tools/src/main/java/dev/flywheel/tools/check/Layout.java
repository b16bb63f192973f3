package dev.flywheel.tools.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.client.Requests;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The checker's numbered items. They are few, so that reads and writes often meet. */
final class Layout {
  static final int ITEMS = 128;
  static final int PARTITION_ITEMS = 8;

  /** How many partition keys of each global index are being written at a time. */
  static final int INDEX_KEYS = 16;

  /** An attribute that is no key, for filters. */
  static final String COLOUR = "colour";

  static final int COLOURS = 2;

  /** The global index's sort keys, in order. As text they would sort otherwise. */
  static final List<ObjectNode> SCORES =
      Stream.of("-100", "-20", "-2.5", "-2", "0", "0.5", "2", "2.5", "9", "10", "20", "100")
          .map(number -> Json.object().put("N", number))
          .toList();

  /** The local index's sort keys, in order. The last two would change places in UTF-16. */
  static final List<ObjectNode> LABELS =
      Stream.of("Z", "a", "ab", "abc", "ac", "b", "b～", "b😀").map(Requests::string).toList();

  static final List<Integer> ALL_ITEMS = IntStream.range(0, ITEMS).boxed().toList();

  /** A stored version ends in the item's number, so a projection of it alone names both. */
  private static final int STAMPS_PER_VERSION = 1000;

  private Layout() {}

  static int partitionOf(int item) {
    return item / PARTITION_ITEMS;
  }

  static List<Integer> itemsOf(int partition) {
    return ALL_ITEMS.subList(partition * PARTITION_ITEMS, (partition + 1) * PARTITION_ITEMS);
  }

  static String partitionKey(int partition) {
    return "p" + partition;
  }

  static String indexKey(int partition) {
    return "g" + partition;
  }

  /** The sort key is the item's number. */
  static ObjectNode key(int item) {
    return Requests.key(partitionKey(partitionOf(item)), item);
  }

  /** A key that lies just after an item's, and is never written. */
  static ObjectNode keyAfter(int item) {
    return key(item).set(Requests.SORT, Json.object().put("N", item + ".5"));
  }

  static int itemOfKey(JsonNode key) {
    return key.path(Requests.SORT).path("N").asInt(-1);
  }

  /** The value of {@link Requests#VERSION}. */
  static ObjectNode stamp(int item, int version) {
    return Requests.number((long) version * STAMPS_PER_VERSION + item);
  }

  /** The item that a row's stamp names. Negative if it has none. */
  static int itemOf(JsonNode row) {
    return (int) (stampOf(row) % STAMPS_PER_VERSION);
  }

  static int versionOf(JsonNode row) {
    return (int) (stampOf(row) / STAMPS_PER_VERSION);
  }

  private static long stampOf(JsonNode row) {
    return row.path(Requests.VERSION).path("N").asLong(-1);
  }
}
