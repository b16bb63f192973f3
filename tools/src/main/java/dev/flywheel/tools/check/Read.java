package dev.flywheel.tools.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.client.Requests;
import java.util.List;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * A request, and the view of the table that it should return.
 *
 * @param items the items that it may return
 * @param shows whether it returns such an item when it exists in a given state
 */
record Read(ReadKind kind, ObjectNode body, List<Integer> items, Predicate<Write.State> shows) {
  private static final List<Integer> ALL = IntStream.range(0, Layout.ITEMS).boxed().toList();
  private static final int BATCH_SIZE = 4;

  /** A read that covers the write's item, or under an index, the keys that the write gave it. */
  static Read around(Write write, ReadKind kind, Requests requests, RandomGenerator random) {
    int item = write.item();
    int partition = Layout.partitionOf(item);
    Write.State state = write.state();
    int global = state.exists() ? state.global() : random.nextInt(Layout.GLOBAL_KEYS);
    int local = state.exists() ? state.local() : random.nextInt(Layout.LOCAL_KEYS);
    ObjectNode get = requests.onKey(Layout.key(item));
    return switch (kind) {
      case GET -> new Read(kind, get, List.of(item), any -> true);
      case PROJECTED_GET ->
          new Read(
              kind, get.put("ProjectionExpression", Layout.VERSION), List.of(item), any -> true);
      case BATCH_GET -> {
        int stride = random.nextInt(1, Layout.ITEMS / BATCH_SIZE);
        List<Integer> batch =
            IntStream.range(0, BATCH_SIZE)
                .mapToObj(i -> (item + i * stride) % Layout.ITEMS)
                .toList();
        yield new Read(
            kind, requests.batchGet(batch.stream().map(Layout::key).toList()), batch, any -> true);
      }
      case QUERY ->
          new Read(
              kind,
              requests.query(Layout.partitionKey(partition)),
              inPartition(partition),
              any -> true);
      case LOCAL_INDEX_QUERY ->
          new Read(
              kind,
              requests.queryLocal(Layout.partitionKey(partition), local),
              inPartition(partition),
              keys -> keys.local() == local);
      case GLOBAL_INDEX_QUERY ->
          new Read(
              kind,
              requests.queryGlobal(Layout.globalKey(global)),
              ALL,
              keys -> keys.global() == global);
      case SCAN -> new Read(kind, requests.onTable(), ALL, any -> true);
    };
  }

  /** The items in a reply. */
  JsonNode returned(ObjectNode reply, String table) {
    return switch (kind) {
      case GET, PROJECTED_GET ->
          reply.has("Item") ? Json.array().add(reply.get("Item")) : Json.array();
      case BATCH_GET -> reply.path("Responses").path(table);
      default -> reply.path("Items");
    };
  }

  int numberOf(JsonNode returned) {
    return kind == ReadKind.PROJECTED_GET ? items.get(0) : Layout.numberOf(returned);
  }

  boolean hides(Write write) {
    return !write.state().exists() || !shows.test(write.state());
  }

  /** Whether the write accounts for a returned item, in every attribute. */
  boolean wouldReturn(Write write, JsonNode returned) {
    if (write.version() != Layout.versionOf(returned) || hides(write)) {
      return false;
    }
    ObjectNode whole = write.toItem();
    return returned.equals(kind == ReadKind.PROJECTED_GET ? whole.retain(Layout.VERSION) : whole);
  }

  private static List<Integer> inPartition(int partition) {
    int size = Layout.ITEMS / Layout.PARTITIONS;
    return ALL.subList(partition * size, (partition + 1) * size);
  }
}
