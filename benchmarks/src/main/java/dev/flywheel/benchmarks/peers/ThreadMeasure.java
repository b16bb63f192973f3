package dev.flywheel.benchmarks.peers;

import static dev.flywheel.benchmarks.peers.Quantity.RATE;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Programs;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs JMH's {@code ThreadsBenchmark} on both cores, with one thread and then with two. */
final class ThreadMeasure {
  private ThreadMeasure() {}

  static Finding take(Rig rig) throws IOException {
    Map<String, Row> one = run(rig, 1);
    Map<String, Row> two = run(rig, 2);
    List<Row> rows = new ArrayList<>();
    List<Ratio> ratios = new ArrayList<>();
    one.forEach(
        (name, alone) -> {
          Row together = requireNonNull(two.get(name));
          rows.addAll(List.of(alone, together));
          ratios.add(Ratio.atLeast(name + ", two threads / one", together.over(alone, RATE), 1.7));
        });
    return new Finding(
        "The cache without HTTP, on one thread and on two: 1 KB", RATE, rows, ratios);
  }

  private static Map<String, Row> run(Rig rig, int threads) throws IOException {
    Path jmh = Path.of(FlywheelProcess.launcher()).resolveSibling("benchmarks/jmh");
    Path report = rig.folder().resolve("jmh.json");
    Programs.output(
        Programs.command(
            "taskset",
            "--cpu-list",
            rig.bothCores(),
            jmh,
            "ThreadsBenchmark",
            "-t",
            threads,
            "-rf",
            "json",
            "-rff",
            report));
    byte[] json = Files.readAllBytes(report);
    Map<String, Row> rows = new LinkedHashMap<>();
    for (JsonNode benchmark : Json.parse(json, 0, json.length)) {
      String name = benchmark.path("benchmark").asText().replaceFirst(".*\\.", "");
      List<Map<Quantity, Double>> iterations =
          benchmark
              .at("/primaryMetric/rawData/0")
              .valueStream()
              .map(rate -> Map.of(RATE, rate.asDouble()))
              .toList();
      rows.put(name, new Row(name + (threads == 1 ? ", one thread" : ", two threads"), iterations));
    }
    return rows;
  }
}
