package dev.flywheel.tools.pattern;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Call;
import dev.flywheel.tools.client.Requests;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Reads of partitions that were not read before: even ones by GetItem and odd ones by Query. Some
 * may be read a second time. When the cold requests are used up, all go to a few new hot keys.
 */
final class ColdKeys extends Script {
  private static final int PARTITION_ITEMS = 2;
  private static final int MOST_REQUESTS_BETWEEN_READS = 100;

  private final int coldRequests;
  private final int percentReadTwice;
  private final Map<Integer, Integer> secondReadsByRequest = new HashMap<>();
  private int sent;
  private int nextKey = HOT_KEYS;

  ColdKeys(Requests requests, RandomGenerator random, int coldRequests, int percentReadTwice) {
    super(requests, random);
    this.coldRequests = coldRequests;
    this.percentReadTwice = percentReadTwice;
  }

  @Override
  public List<ObjectNode> items() {
    return IntStream.range(0, (HOT_KEYS + coldRequests) * PARTITION_ITEMS)
        .mapToObj(i -> padded(Requests.key("key#" + i / PARTITION_ITEMS, i % PARTITION_ITEMS)))
        .toList();
  }

  @Override
  public Call next() {
    int request = sent++;
    if (request >= coldRequests) {
      return read(random.nextInt(HOT_KEYS));
    }
    Integer again = secondReadsByRequest.remove(request);
    if (again != null) {
      return read(again);
    }
    int key = nextKey++;
    if (happens(percentReadTwice)) {
      int later = request + 1 + random.nextInt(MOST_REQUESTS_BETWEEN_READS);
      while (secondReadsByRequest.putIfAbsent(later, key) != null) {
        later++;
      }
    }
    return read(key);
  }

  private Call read(int key) {
    return key % 2 == 0
        ? new Call(Operation.GET_ITEM, requests.onKey(Requests.key("key#" + key, 0)))
        : new Call(Operation.QUERY, requests.query("key#" + key));
  }
}
