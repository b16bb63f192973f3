package dev.flywheel.benchmarks.store;

import static java.util.Objects.requireNonNull;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Scripts;
import dev.flywheel.tools.client.Cleanup;
import dev.flywheel.tools.client.ScratchTable;
import dev.flywheel.tools.report.Machine;
import dev.flywheel.tools.report.TextTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures the bundled store against its two targets, and fails if it misses one. */
@Command(
    name = "store-benchmark",
    description = "Compares synced puts with bare RocksDB's, and a large table with a small one.",
    showDefaultValues = true)
public final class StoreBenchmark implements Callable<Integer> {
  private static final double MIN_PUT_RATIO = 1.0 / 3;
  private static final double MAX_GROWTH_RATIO = 2;

  enum Part {
    PUTS,
    GROWTH
  }

  @Option(names = "--parts", split = ",", description = "puts, growth or both")
  List<Part> parts = List.of(Part.values());

  @Option(names = "--seconds", description = "the length of each measurement")
  int seconds = 3;

  @Option(names = "--items", description = "the large table's size; the small one has a tenth")
  int items = 2_000_000;

  @Option(names = "--help", usageHelp = true, description = "show this help")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(Scripts.execute(new StoreBenchmark(), arguments));
  }

  @Override
  public Integer call() throws IOException {
    if (seconds < 1 || items < 1000) {
      throw new IllegalArgumentException("It needs at least 1 second and 1,000 items");
    }
    System.out.println(Machine.describe());
    Path folder = Files.createTempDirectory("flywheel-store-benchmark");
    try (Cleanup unused = Cleanup.deleting(folder)) {
      boolean met = true;
      for (Part part : parts) {
        try (FlywheelProcess store =
            FlywheelProcess.start(List.of(FlywheelProcess.launcher(), "store"), folder)) {
          ScratchTable table = ScratchTable.create(store.endpoint(), Set.of());
          table.abandon();
          met &= part == Part.PUTS ? puts(store, table, folder) : growth(store, table);
        }
      }
      System.out.println(met ? "Every target was met." : "A target was missed.");
      return met ? 0 : 1;
    }
  }

  /** Alternates the two, since a disk's speed drifts, and compares their totals. */
  private boolean puts(FlywheelProcess store, ScratchTable table, Path folder) throws IOException {
    Duration length = Duration.ofSeconds(seconds);
    SyncedPuts puts = new SyncedPuts(store.endpoint(), table.requests());
    puts.overHttp(length.multipliedBy(4));
    TextTable report = new TextTable();
    report.row("synced 1 KB puts a second", List.of("bare RocksDB", "PutItem", "ratio"));
    double bareSum = 0;
    double httpSum = 0;
    int rounds = 3;
    for (int round = 1; round <= rounds; round++) {
      double bare = puts.intoRocksDb(Files.createTempDirectory(folder, "bare"), length);
      double http = puts.overHttp(length);
      report.row("round " + round, cells(bare, http));
      bareSum += bare;
      httpSum += http;
    }
    report.row("mean", cells(bareSum / rounds, httpSum / rounds));
    System.out.println(report);
    return httpSum / bareSum >= MIN_PUT_RATIO;
  }

  private boolean growth(FlywheelProcess store, ScratchTable table) throws IOException {
    GrowingTable growing = new GrowingTable(store, table, Duration.ofSeconds(seconds));
    Map<String, Double> small = growing.measureAt(items / 10);
    Map<String, Double> large = growing.measureAt(items);
    TextTable report = new TextTable();
    report.row("items of 1 KB", List.of(whole(items / 10.0), whole(items), "ratio"));
    boolean met = true;
    for (Map.Entry<String, Double> figure : small.entrySet()) {
      double grown = requireNonNull(large.get(figure.getKey()));
      report.row(figure.getKey(), cells(figure.getValue(), grown));
      met &= grown / figure.getValue() <= MAX_GROWTH_RATIO;
    }
    System.out.println(report);
    return met;
  }

  private static List<String> cells(double base, double other) {
    return List.of(whole(base), whole(other), String.format(Locale.ROOT, "%.2f", other / base));
  }

  private static String whole(double figure) {
    return String.format(Locale.ROOT, "%,.0f", figure);
  }
}
