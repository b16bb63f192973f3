package dev.flywheel.benchmarks.peers;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.RawClient;
import dev.flywheel.tools.client.Requests;
import dev.flywheel.tools.client.ScratchTable;
import dev.flywheel.tools.client.Workers;
import java.io.IOException;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Partitions of equal items on a server that the comparison started. A partition of one item is
 * read by GetItem, and a larger one by Query.
 */
record Dataset(ScratchTable table, int itemBytes, int itemsPerKey) {
  static final int KEYS = 1000;
  static final int ITEM_BYTES = 1024;

  private static final int BATCH_BYTES = 500_000;
  private static final int READERS = 4;

  static Dataset create(Endpoint endpoint, int itemBytes, int itemsPerKey) throws IOException {
    ScratchTable table = ScratchTable.create(endpoint, Set.of());
    table.abandon();
    return new Dataset(table, itemBytes, itemsPerKey);
  }

  /** The usual 1,000 keys of 1 KB. */
  static Dataset standard(Endpoint endpoint) throws IOException {
    return create(endpoint, ITEM_BYTES, 1).load(0, KEYS);
  }

  Dataset load(int fromKey, int toKey) throws IOException {
    table.load(fromKey * itemsPerKey, toKey * itemsPerKey, this::item);
    return this;
  }

  /** Reads items in batches through a proxy, so that it caches them. */
  void fill(Endpoint proxy, int fromKey, int toKey) throws IOException {
    int size = Math.min(100, BATCH_BYTES / itemBytes);
    Workers.run(
        READERS,
        reader -> {
          try (RawClient client = new RawClient(proxy)) {
            for (int i = fromKey + reader * size; i < toKey; i += READERS * size) {
              int end = Math.min(toKey, i + size);
              ObjectNode batch =
                  table.requests().batchGet(IntStream.range(i, end).mapToObj(this::key).toList());
              Reply reply = client.call(Operation.BATCH_GET_ITEM, batch);
              if (!reply.isOk() || reply.body().length < (end - i) * itemBytes) {
                throw new IOException("A batch came back short " + reply.errorName());
              }
            }
          }
        });
  }

  Operation readOperation() {
    return itemsPerKey == 1 ? Operation.GET_ITEM : Operation.QUERY;
  }

  ObjectNode read(int key) {
    return itemsPerKey == 1
        ? table.requests().onKey(key(key))
        : table.requests().query(partition(key));
  }

  ObjectNode write(int key) {
    return table.requests().put(item(key));
  }

  int replyBytes() {
    return itemBytes * itemsPerKey;
  }

  /** Whether a reply holds exactly the key's items. */
  boolean answers(int key, Reply reply) {
    if (!reply.isOk()) {
      return false;
    }
    ObjectNode json = reply.json();
    JsonNode items =
        itemsPerKey == 1 ? json.arrayNode().add(json.path("Item")) : json.path("Items");
    return items.size() == itemsPerKey
        && IntStream.range(0, itemsPerKey)
            .allMatch(i -> item(key * itemsPerKey + i).equals(items.get(i)));
  }

  private ObjectNode item(int number) {
    return Requests.padded(key(number), itemBytes);
  }

  private ObjectNode key(int number) {
    return Requests.key(partition(number / itemsPerKey), number % itemsPerKey);
  }

  private static String partition(int key) {
    return "user#" + (10_000_000 + key);
  }
}
