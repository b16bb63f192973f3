package dev.flywheel.benchmarks.soak;

import static dev.flywheel.benchmarks.process.FlywheelProcess.launcher;
import static java.util.Locale.ROOT;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Scripts;
import dev.flywheel.tools.client.Cleanup;
import dev.flywheel.tools.client.ScratchTable;
import dev.flywheel.tools.client.ScratchTable.Feature;
import dev.flywheel.tools.load.Load;
import dev.flywheel.tools.load.RawDriver;
import dev.flywheel.tools.load.Recording;
import dev.flywheel.tools.load.Traffic;
import dev.flywheel.tools.load.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code benchmarks/soak}. */
@Command(
    name = "benchmarks/soak",
    description =
        "Runs mixed traffic through a proxy and a store, and fails on an error or growth.",
    showDefaultValues = true,
    sortOptions = false)
public final class Soak implements Callable<Integer> {
  private static final int ITEM_BYTES = 1024;
  private static final int CONNECTIONS = 16;
  private static final int CALLS_PER_CONNECTION = 20;
  private static final int SAMPLES = 12;
  private static final int FILLING_SECONDS = 60;

  @Option(names = "--minutes", description = "The length of the run.")
  int minutes = 20;

  @Option(names = "--rate", description = "Requests a second.")
  int rate = 500;

  @Option(names = "--cache-mb", description = "The cache size. The table is ten times as large.")
  int cacheMegabytes = 8;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  private record Watch(String name, FlywheelProcess process, Gauge gauge, List<Double> samples) {}

  private final List<String> faults = new ArrayList<>();

  public static void main(String[] arguments) {
    System.exit(Scripts.execute(new Soak(), arguments));
  }

  @Override
  public Integer call() throws IOException {
    if (minutes < 1 || rate < 1 || cacheMegabytes < 1) {
      throw new IllegalArgumentException("The minutes, rate and cache size must be at least 1");
    }
    Path folder = Files.createTempDirectory("flywheel-soak");
    try (Cleanup unused = Cleanup.deleting(folder);
        FlywheelProcess store = FlywheelProcess.start(List.of(launcher(), "store"), folder);
        FlywheelProcess proxy =
            FlywheelProcess.start(
                List.of(
                    launcher(),
                    "serve",
                    "--upstream=" + store.endpoint(),
                    "--cache-size=" + cacheMegabytes + "MB"),
                folder)) {
      ScratchTable table =
          ScratchTable.create(store.endpoint(), Set.of(Feature.GLOBAL_INDEX, Feature.STREAM));
      table.abandon();
      int items = (int) (10L * cacheMegabytes * (1 << 20) / ITEM_BYTES);
      System.out.printf(
          ROOT, "Loading %,d items of 1 KB, and filling a cache of %d MB%n", items, cacheMegabytes);
      Traffic traffic = Traffic.load(Workload.SINGLE_TABLE, table, items, ITEM_BYTES);
      try (Load load =
          new Load(
              traffic, CONNECTIONS, () -> new RawDriver(proxy.endpoint(), CALLS_PER_CONNECTION))) {
        fillCache(load, proxy);
        soak(load, watches(proxy, store));
      }
    }
    System.out.println(
        faults.isEmpty()
            ? "Passed: no error and no growth"
            : "FAILED: " + String.join("; ", faults));
    return faults.isEmpty() ? 0 : 1;
  }

  private void fillCache(Load load, FlywheelProcess proxy) throws IOException {
    for (int second = 1; second <= FILLING_SECONDS; second++) {
      noteErrors(load.unpaced(Duration.ofSeconds(1), -second));
      if (proxy.metrics().evictions() > 0) {
        return;
      }
    }
    throw new IOException("The cache did not fill in " + FILLING_SECONDS + " s");
  }

  private void soak(Load load, List<Watch> watches) throws IOException {
    Duration slice = Duration.ofMinutes(minutes).dividedBy(SAMPLES);
    System.out.printf(
        "%27s%-40s%s%n%6s%10s%7s", "", "proxy", "store", "second", "requests", "hits");
    watches.forEach(watch -> System.out.printf("%10s", watch.gauge().heading()));
    for (int sample = 1; sample <= SAMPLES && faults.isEmpty(); sample++) {
      Recording recording = load.paced(rate, slice, sample);
      noteErrors(recording);
      System.out.printf(
          ROOT,
          "%n%6d%,10d%6.1f%%",
          sample * slice.toSeconds(),
          recording.answered(),
          100 * recording.hitRate());
      for (Watch watch : watches) {
        double value = watch.gauge().read(watch.process());
        watch.samples().add(value);
        System.out.printf(ROOT, "%10.1f", value);
      }
    }
    System.out.println();
    for (Watch watch : watches) {
      if (watch.samples().size() == SAMPLES && watch.gauge().grew(watch.samples())) {
        faults.add(watch.name() + " " + watch.gauge().heading() + " grew");
      }
    }
  }

  private void noteErrors(Recording recording) {
    recording.errors().forEach((cause, count) -> faults.add(count + " requests failed: " + cause));
  }

  private static List<Watch> watches(FlywheelProcess proxy, FlywheelProcess store) {
    List<Watch> watches = new ArrayList<>();
    for (FlywheelProcess process : List.of(proxy, store)) {
      for (Gauge gauge : Gauge.values()) {
        watches.add(
            new Watch(
                process.equals(proxy) ? "proxy" : "store", process, gauge, new ArrayList<>()));
      }
    }
    return watches;
  }
}
