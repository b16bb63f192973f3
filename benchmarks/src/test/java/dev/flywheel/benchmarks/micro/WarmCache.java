package dev.flywheel.benchmarks.micro;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Requests;
import dev.flywheel.tools.client.Zipfian;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A cache that holds every partition of a table, and the first item of each. */
final class WarmCache extends CachedTable {
  private static final int PARTITIONS = 1000;
  private static final int ITEMS_PER_PARTITION = 10;
  private static final int SAMPLES = 1 << 13;

  WarmCache() throws IOException {
    super(
        PARTITIONS * ITEMS_PER_PARTITION,
        i -> item(i / ITEMS_PER_PARTITION, i % ITEMS_PER_PARTITION));
    for (int partition = 0; partition < PARTITIONS; partition++) {
      readUntilHit(Operation.GET_ITEM, REQUESTS.onKey(key(partition, 0)));
      readUntilHit(Operation.QUERY, REQUESTS.query(partitionKey(partition)));
    }
  }

  static String partitionKey(int partition) {
    return "user#" + partition;
  }

  static ObjectNode key(int partition, int sort) {
    return Requests.key(partitionKey(partition), sort + 1);
  }

  static ObjectNode item(int partition, int sort) {
    return Requests.padded(
        key(partition, sort).set(Requests.GLOBAL, Requests.string("group#" + partition % 100)),
        1024);
  }

  /** One value for each of a long run of Zipfian partitions. */
  static <T> Cycle<T> skewed(IntFunction<T> ofPartition) {
    List<T> values = IntStream.range(0, PARTITIONS).mapToObj(ofPartition).toList();
    Zipfian popularity = new Zipfian(PARTITIONS);
    SplittableRandom random = new SplittableRandom(1);
    return new Cycle<>(
        IntStream.range(0, SAMPLES).mapToObj(i -> values.get(popularity.next(random))).toList());
  }

  /** Hands out prepared values for ever. */
  static final class Cycle<T> {
    private final List<T> values;
    private int next;

    private Cycle(List<T> values) {
      this.values = values;
    }

    T next() {
      return values.get(next++ & (SAMPLES - 1));
    }
  }
}
