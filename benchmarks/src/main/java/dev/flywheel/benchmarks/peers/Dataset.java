package dev.flywheel.benchmarks.peers;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.RawClient;
import dev.flywheel.tools.client.Requests;
import dev.flywheel.tools.client.ScratchTable;
import dev.flywheel.tools.client.Workers;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Partitions of equal items on a server that the comparison started. A partition of one item is
 * read by GetItem, and a larger one by Query.
 *
 * @param indexed whether those queries read a global index, which has the same partitions
 */
record Dataset(ScratchTable table, int itemBytes, int itemsPerKey, boolean indexed) {
  static final int KEYS = 1000;
  static final int ITEM_BYTES = 1024;
  static final int ITEMS_PER_QUERY = 10;

  /** The first thousand partition keys differ only in the three digits that follow this. */
  static final String PREFIX_OF_FIRST_KEYS = "user#10000";

  private static final int BATCH_BYTES = 500_000;
  private static final int FIRST_NUMBER = 10_000_000;
  private static final int READERS = 4;

  /** A full cache admits what has been read more often than what it would evict. */
  private static final int READS_TO_FILL = 4;

  private static final int MOST_READS_TO_HIT = 20;

  static Dataset create(Endpoint endpoint, int itemBytes, int itemsPerKey) throws IOException {
    ScratchTable table = ScratchTable.create(endpoint, Set.of());
    table.abandon();
    return new Dataset(table, itemBytes, itemsPerKey, false);
  }

  static Dataset createIndexed(Endpoint endpoint, int itemBytes) throws IOException {
    ScratchTable table = ScratchTable.create(endpoint, Set.of(ScratchTable.Feature.GLOBAL_INDEX));
    table.abandon();
    return new Dataset(table, itemBytes, ITEMS_PER_QUERY, true);
  }

  /** Repeats a read until it hits, or has had every chance to. Gives the last reply. */
  static Reply readUntilHit(RawClient client, byte[] request) throws IOException {
    Reply reply = client.send(request);
    for (int i = 1; i < MOST_READS_TO_HIT && reply.outcome() != CacheOutcome.HIT; i++) {
      reply = client.send(request);
    }
    return reply;
  }

  /** The usual 1,000 keys of 1 KB. */
  static Dataset standard(Endpoint endpoint) throws IOException {
    return standard(endpoint, 1);
  }

  static Dataset standard(Endpoint endpoint, int itemsPerKey) throws IOException {
    return create(endpoint, ITEM_BYTES, itemsPerKey).load(0, KEYS);
  }

  Dataset load(int fromKey, int toKey) throws IOException {
    table.load(fromKey * itemsPerKey, toKey * itemsPerKey, this::item);
    return this;
  }

  /** Reads each key several times in a row through a proxy, so that it caches them. */
  void fill(Endpoint proxy, int fromKey, int toKey) throws IOException {
    int size = itemsPerKey == 1 ? Math.min(100, BATCH_BYTES / itemBytes) : 1;
    Workers.run(
        READERS,
        reader -> {
          try (RawClient client = new RawClient(proxy)) {
            for (int i = fromKey + reader * size; i < toKey; i += READERS * size) {
              readRepeatedly(client, i, Math.min(toKey, i + size));
            }
          }
        });
  }

  /** Single items are read as one batch. */
  private void readRepeatedly(RawClient client, int fromKey, int toKey) throws IOException {
    byte[] request =
        itemsPerKey == 1
            ? client.encode(Operation.BATCH_GET_ITEM, readBatch(IntStream.range(fromKey, toKey)))
            : client.encode(Operation.QUERY, read(fromKey));
    for (int i = 0; i < READS_TO_FILL; i++) {
      Reply reply = client.send(request);
      if (!reply.isOk() || reply.body().length < (toKey - fromKey) * replyBytes()) {
        throw new IOException("A read came back short " + reply.errorName());
      }
    }
  }

  Operation readOperation() {
    return itemsPerKey == 1 ? Operation.GET_ITEM : Operation.QUERY;
  }

  ObjectNode read(int key) {
    if (itemsPerKey == 1) {
      return table.requests().onKey(key(key));
    }
    return indexed
        ? table.requests().queryGlobal(partition(key))
        : table.requests().query(partition(key));
  }

  ObjectNode readBatch(IntStream keys) {
    return table.requests().batchGet(keys.mapToObj(this::key).toList());
  }

  /** A Query of the same items, whose body ends in a bound below all of their sort keys. */
  ObjectNode readAbove(int key, long bound) {
    ObjectNode query = Requests.narrow(read(key), Requests.SORT + " > :s");
    return Requests.bind(query, ":s", Requests.number(bound));
  }

  ObjectNode write(int key) {
    return table.requests().put(item(key));
  }

  int replyBytes() {
    return itemBytes * itemsPerKey;
  }

  /** Whether a reply holds exactly what one of this dataset's reads asks for. */
  boolean answers(JsonNode request, Reply reply) {
    if (!reply.isOk()) {
      return false;
    }
    List<String> projected =
        request.path("ExpressionAttributeNames").valueStream().map(JsonNode::asText).toList();
    // A read's only string values are its partition keys.
    List<ObjectNode> expected =
        request.findValuesAsText("S").stream()
            .mapToInt(
                partition ->
                    Integer.parseInt(partition.substring(partition.indexOf('#') + 1))
                        - FIRST_NUMBER)
            .flatMap(key -> IntStream.range(key * itemsPerKey, (key + 1) * itemsPerKey))
            .mapToObj(number -> projected.isEmpty() ? item(number) : item(number).retain(projected))
            .toList();
    List<JsonNode> items = reply.json().findParents(Requests.PARTITION);
    return request.has("RequestItems")
        ? items.size() == expected.size() && items.containsAll(expected)
        : items.equals(expected);
  }

  ObjectNode item(int number) {
    ObjectNode item = key(number);
    if (indexed) {
      item.set(Requests.GLOBAL, item.get(Requests.PARTITION));
    }
    return Requests.padded(item, itemBytes);
  }

  private ObjectNode key(int number) {
    return Requests.key(partition(number / itemsPerKey), number % itemsPerKey);
  }

  static String partition(int key) {
    return "user#" + (FIRST_NUMBER + key);
  }
}
