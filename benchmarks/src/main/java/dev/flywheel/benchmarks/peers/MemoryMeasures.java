package dev.flywheel.benchmarks.peers;

import static dev.flywheel.benchmarks.peers.Quantity.ENTRIES;
import static dev.flywheel.benchmarks.peers.Quantity.HIT_RATE;
import static dev.flywheel.benchmarks.peers.Quantity.LIVE_HEAP;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.RawClient;
import dev.flywheel.tools.client.Zipfian;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** What the cache's budget really costs, and what it buys. Nothing here is timed. */
final class MemoryMeasures {
  private static final int MEGABYTE = 1 << 20;
  private static final int HIT_RATE_CACHE_MEGABYTES = 2;
  private static final int HIT_RATE_KEYS =
      10 * HIT_RATE_CACHE_MEGABYTES * MEGABYTE / Dataset.ITEM_BYTES;
  private static final int WARMING_REQUESTS = 50_000;
  private static final int COUNTED_REQUESTS = 100_000;

  private MemoryMeasures() {}

  static Finding heap(Rig rig) throws IOException {
    int megabytes = rig.settings().heapCacheMegabytes;
    FlywheelProcess origin = rig.flywheel("store");
    Endpoint store = origin.endpoint();
    List<Row> rows = new ArrayList<>();
    rows.add(fullCache(rig, store, "100-byte items", Dataset.create(store, 100, 1)));
    rows.add(fullCache(rig, store, "100 KB items", Dataset.create(store, 100 << 10, 1)));
    for (int bytes : List.of(100, Dataset.ITEM_BYTES)) {
      String items = bytes == Dataset.ITEM_BYTES ? "1 KB items" : bytes + "-byte items";
      Dataset table = Dataset.create(store, bytes, Dataset.ITEMS_PER_QUERY);
      rows.add(fullCache(rig, store, "table queries of " + items, table));
      rows.add(
          fullCache(rig, store, "index queries of " + items, Dataset.createIndexed(store, bytes)));
    }
    List<Ratio> ratios = new ArrayList<>();
    for (Row row : rows) {
      ratios.add(
          Ratio.between(
              "live heap / cache size, " + row.name(),
              row.median(LIVE_HEAP) / megabytes,
              0.85,
              1.15));
    }
    return new Finding(
        "Live heap of a full " + megabytes + " MB cache, net of the empty one",
        LIVE_HEAP,
        rows,
        ratios);
  }

  private static Row fullCache(Rig rig, Endpoint origin, String name, Dataset dataset)
      throws IOException {
    int megabytes = rig.settings().heapCacheMegabytes;
    dataset.load(0, 1);
    try (FlywheelProcess proxy =
        rig.flywheel(
            "serve",
            "--upstream=" + origin,
            "--cache-size=" + megabytes + "MB",
            "--item-ttl=60m",
            "--query-ttl=60m")) {
      rig.widen();
      // One key first, so that what the first request sets up counts as the empty cache.
      dataset.fill(proxy.endpoint(), 0, 1);
      long empty = proxy.liveHeapBytes();
      int enough = (int) (2L * megabytes * MEGABYTE / dataset.replyBytes());
      int step = Math.max(1, enough / 100);
      for (int key = 1; proxy.metrics().evictions() == 0; key += step) {
        if (key > enough) {
          throw new IOException("The cache evicted nothing, though it was offered twice its size");
        }
        dataset.load(key, key + step).fill(proxy.endpoint(), key, key + step);
      }
      double net = (double) (proxy.liveHeapBytes() - empty) / MEGABYTE;
      return new Row(
          name, List.of(Map.of(LIVE_HEAP, net, ENTRIES, proxy.metrics().cacheEntries())));
    }
  }

  static Finding hitRate(Rig rig) throws IOException {
    FlywheelProcess proxy =
        rig.flywheel("serve", "--cache-size=" + HIT_RATE_CACHE_MEGABYTES + "MB");
    rig.widen();
    Dataset dataset =
        Dataset.create(proxy.endpoint(), Dataset.ITEM_BYTES, 1).load(0, HIT_RATE_KEYS);
    double flywheelRate;
    try (RawClient client = new RawClient(proxy.endpoint())) {
      flywheelRate =
          replay(
              (key, write) -> {
                Reply reply =
                    write
                        ? client.call(Operation.PUT_ITEM, dataset.write(key))
                        : client.call(Operation.GET_ITEM, dataset.read(key));
                if (!reply.isOk()) {
                  throw new IOException("A request failed with " + reply.errorName());
                }
                return reply.outcome() == CacheOutcome.HIT;
              });
    }
    // All items are of one size, so the same budget at the same cost is the same count of entries.
    double entries = proxy.metrics().cacheEntries();
    Lru lru = new Lru((int) entries);
    double lruRate = replay((key, write) -> lru.touch(key));
    return new Finding(
        "Hit rate: 95% reads, Zipfian keys, a cache a tenth of the data",
        HIT_RATE,
        List.of(
            new Row("Flywheel", List.of(Map.of(HIT_RATE, flywheelRate, ENTRIES, entries))),
            new Row("LRU, write-through", List.of(Map.of(HIT_RATE, lruRate, ENTRIES, entries)))),
        List.of(Ratio.above("Flywheel / LRU", flywheelRate / lruRate, 1)));
  }

  @FunctionalInterface
  private interface Cache {
    boolean hits(int key, boolean write) throws IOException;
  }

  /** Plays the one trace, and gives the percentage of its counted reads that hit. */
  private static double replay(Cache cache) throws IOException {
    Zipfian keys = new Zipfian(HIT_RATE_KEYS);
    SplittableRandom random = new SplittableRandom(1);
    int reads = 0;
    int hits = 0;
    for (int i = 0; i < WARMING_REQUESTS + COUNTED_REQUESTS; i++) {
      boolean write = random.nextInt(100) < 5;
      // Multiplying by a prime scatters the hot keys, so that the order of loading favours none.
      boolean hit = cache.hits((int) (keys.next(random) * 7919L % HIT_RATE_KEYS), write);
      if (!write && i >= WARMING_REQUESTS) {
        reads++;
        hits += hit ? 1 : 0;
      }
    }
    return 100.0 * hits / reads;
  }
}
