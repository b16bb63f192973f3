package dev.flywheel.benchmarks.store;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.tools.client.RawClient;
import dev.flywheel.tools.client.Requests;
import dev.flywheel.tools.client.ScratchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.HdrHistogram.Histogram;

/** Read latency on one connection, over uniformly random keys, and memory, as a table grows. */
final class GrowingTable {
  private static final int ITEMS_PER_KEY = 10;
  private static final Pattern RESIDENT = Pattern.compile("VmRSS:\\s+(\\d+) kB");

  private final FlywheelProcess store;
  private final ScratchTable table;
  private final Duration length;
  private final Random random = new Random(1);
  private int loaded;

  GrowingTable(FlywheelProcess store, ScratchTable table, Duration length) {
    this.store = store;
    this.table = table;
    this.length = length;
  }

  /** Grows the table to this many items, and returns the figures by name. */
  Map<String, Double> measureAt(int items) throws IOException {
    table.load(loaded, items, i -> SyncedPuts.item("key" + i / ITEMS_PER_KEY, i % ITEMS_PER_KEY));
    loaded = items;
    awaitIdle();
    Map<String, Double> figures = new LinkedHashMap<>();
    // The last pass counts. The others warm the compiler and the caches.
    for (int pass = 0; pass < 3; pass++) {
      time(
          figures,
          Operation.GET_ITEM,
          key -> table.requests().onKey(Requests.key(key, random.nextInt(ITEMS_PER_KEY))));
      time(figures, Operation.QUERY, table.requests()::query);
    }
    Matcher resident =
        RESIDENT.matcher(Files.readString(Path.of("/proc/" + store.server().pid(), "status")));
    if (!resident.find()) {
      throw new IOException("The server's resident memory is unknown");
    }
    figures.put("resident memory, MB", Long.parseLong(resident.group(1)) / 1024.0);
    return figures;
  }

  /** Waits out the compaction that a bulk load leaves behind, for at most two minutes. */
  private void awaitIdle() {
    for (int second = 0; second < 120; second++) {
      Duration before = store.server().cpuTime();
      LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
      if (store.server().cpuTime().minus(before).toMillis() < 50) {
        return;
      }
    }
  }

  private void time(
      Map<String, Double> figures, Operation operation, Function<String, ObjectNode> body)
      throws IOException {
    int leastBytes = 1000 * (operation == Operation.QUERY ? ITEMS_PER_KEY : 1);
    Histogram nanos = new Histogram(3);
    try (RawClient client = new RawClient(store.endpoint())) {
      for (long start = System.nanoTime(); System.nanoTime() - start < length.toNanos(); ) {
        byte[] request =
            client.encode(operation, body.apply("key" + random.nextInt(loaded / ITEMS_PER_KEY)));
        long sent = System.nanoTime();
        Reply reply = client.send(request);
        nanos.recordValue(System.nanoTime() - sent);
        if (!reply.isOk() || reply.body().length < leastBytes) {
          throw new IOException(
              operation.wireName() + " did not return the items that were loaded");
        }
      }
    }
    for (int percentile : List.of(50, 99)) {
      figures.put(
          operation.wireName() + " p" + percentile + ", us",
          nanos.getValueAtPercentile(percentile) / 1000.0);
    }
  }
}
