package dev.flywheel.benchmarks.micro;

import static dev.flywheel.benchmarks.micro.CachedTable.REQUESTS;
import static dev.flywheel.benchmarks.micro.WarmCache.item;
import static dev.flywheel.benchmarks.micro.WarmCache.key;
import static dev.flywheel.benchmarks.micro.WarmCache.skewed;

import dev.flywheel.benchmarks.micro.WarmCache.Cycle;
import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.ItemChange.Image;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.value.ValueJson;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** What the cache does about a change to a 1 KB item in a table with a global index. */
public class InvalidationBenchmark extends Micro {
  private final Cycle<byte[]> puts = skewed(p -> Json.bytes(REQUESTS.put(item(p, 0))));
  private final Cycle<ItemChange> deletions =
      skewed(p -> new ItemChange(REQUESTS.table(), ValueJson.readItem(key(p, 0)), Image.ABSENT));
  private WarmCache warm;

  @Setup
  public void open() throws IOException {
    warm = new WarmCache();
  }

  @TearDown
  public void close() {
    warm.close();
  }

  /** Parses the write and puts its item in the place of the one that the last write stored. */
  @Benchmark
  public Reply writeThrough() {
    return warm.answer(Operation.PUT_ITEM, puts.next());
  }

  /** After its first pass this finds nothing cached, as most records of a busy stream do. */
  @Benchmark
  public void streamRecord() {
    warm.cache.changes().itemChanged(deletions.next());
  }
}
