package dev.flywheel.tools.load;

import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.ScratchTable;
import dev.flywheel.tools.client.Workers;
import dev.flywheel.tools.load.Recording.Series;
import dev.flywheel.tools.report.BenchText;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.HdrHistogram.Histogram;

/** A read-heavy application with two tables, to give the live page something to show. */
public final class Demo {
  private static final Duration SLICE = Duration.ofSeconds(5);
  private static final int ITEM_BYTES = 600;
  private static final int CONNECTIONS = 8;

  private record Table(String name, Workload workload, int items, int percentOfRate) {}

  private static final List<Table> TABLES =
      List.of(
          new Table("users", Workload.B, 5000, 75),
          new Table("orders", Workload.SINGLE_TABLE, 2000, 25));

  private Demo() {}

  /** Fills a throwaway store, and sends traffic through its proxy, with a line of news at times. */
  public static void run(
      Endpoint store, Endpoint proxy, int rate, Duration length, Consumer<String> news)
      throws IOException {
    Workers.run(
        TABLES.size(),
        worker -> {
          Table table = TABLES.get(worker);
          ScratchTable scratch =
              ScratchTable.create(store, table.name(), table.workload().features());
          scratch.abandon();
          Traffic traffic = Traffic.load(table.workload(), scratch, table.items(), ITEM_BYTES);
          try (Load load = new Load(traffic, CONNECTIONS, () -> new RawDriver(proxy))) {
            int share = Math.max(1, rate * table.percentOfRate() / 100);
            long seed = 0;
            for (Duration left = length; left.toMillis() > 0; left = left.minus(SLICE)) {
              Recording slice = load.paced(share, left.compareTo(SLICE) < 0 ? left : SLICE, seed++);
              news.accept(summary(table.name(), slice));
            }
          }
        });
  }

  private static String summary(String table, Recording slice) {
    return String.format(
        Locale.ROOT,
        "%-6s %5.1f%% hits   hit p50 %8s   miss p50 %8s (simulated distance)%s",
        table,
        100 * slice.hitRate(),
        median(slice.nanos(Series.HITS)),
        median(slice.nanos(Series.MISSES)),
        slice.errors().isEmpty() ? "" : "   errors: " + slice.errors());
  }

  private static String median(Histogram nanos) {
    return nanos.getTotalCount() == 0
        ? "none"
        : BenchText.time(nanos.getValueAtPercentile(50) / 1e3);
  }
}
