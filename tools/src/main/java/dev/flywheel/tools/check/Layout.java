package dev.flywheel.tools.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.tools.client.Requests;

/** The checker's numbered items. They are few, so that reads and writes often meet. */
final class Layout {
  static final int ITEMS = 128;
  static final int PARTITIONS = 16;
  static final int GLOBAL_KEYS = 16;
  static final int LOCAL_KEYS = 2;
  static final String VERSION = "ver";

  private Layout() {}

  static int partitionOf(int item) {
    return item / (ITEMS / PARTITIONS);
  }

  static String partitionKey(int partition) {
    return "p" + partition;
  }

  static String globalKey(int global) {
    return "g" + global;
  }

  /** The sort key is the item's number. */
  static ObjectNode key(int item) {
    return Requests.key(partitionKey(partitionOf(item)), item);
  }

  static int numberOf(JsonNode item) {
    return item.path(Requests.SORT).path("N").asInt(-1);
  }

  static int versionOf(JsonNode item) {
    return item.path(VERSION).path("N").asInt(-1);
  }
}
