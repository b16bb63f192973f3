package dev.flywheel.benchmarks.peers;

import static dev.flywheel.benchmarks.peers.Quantity.P50;
import static dev.flywheel.benchmarks.peers.Quantity.P99;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Programs;
import dev.flywheel.benchmarks.process.Server;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A hit as an application sees it: through an SDK, one request at a time, under several settings.
 */
final class SdkMeasures {
  private SdkMeasures() {}

  static Finding java(Rig rig) throws IOException {
    DaxPort proxy = DaxPort.start(rig);
    try (JavaSdkClients clients = new JavaSdkClients(proxy)) {
      List<Row> rows = Contender.interleave(rig, clients.contenders());
      HttpLoad.requireHits(proxy.target().misses(), clients.requests());
      return finding("the Java SDK", rows);
    }
  }

  /** Flywheel has no Unix socket, so nginx's cache shows what one would save. */
  static Finding javascript(Rig rig) throws IOException {
    FlywheelProcess proxy = rig.flywheel("serve");
    Target target = Target.proxy(proxy, 1);
    Server nginx = Nginx.caching(rig, proxy.server(), Dataset.ITEM_BYTES);
    List<String> node =
        Programs.command("env", "NODE_PATH=" + rig.settings().nodeModules.toAbsolutePath(), "node");
    return script(
        rig, target, "the JavaScript SDK", node, "sdk.js", nginx.uri(), Nginx.socketOf(rig, nginx));
  }

  static Finding python(Rig rig) throws IOException {
    return script(rig, Target.flywheel(rig, 1), "boto3", List.of(rig.settings().python), "sdk.py");
  }

  /** A script takes its turns itself, and prints each setting's rounds as lists of microseconds. */
  private static Finding script(
      Rig rig, Target proxy, String sdk, List<String> interpreter, String name, Object... more)
      throws IOException {
    Contender.interleave(rig, List.of(proxy.under(rig, "warming", Reads::whole)));
    Path script = rig.folder().resolve(name);
    try (InputStream source = requireNonNull(SdkMeasures.class.getResourceAsStream(name))) {
      Files.copy(source, script);
    }
    List<String> command = new ArrayList<>(interpreter);
    command.addAll(
        Programs.command(
            script,
            proxy.endpoint(),
            proxy.dataset().table().requests().table(),
            rig.settings().rounds));
    command.addAll(Programs.command(more));
    String output = Programs.output(command);
    List<Row> rows = new ArrayList<>();
    Json.parseObject(
            output
                .lines()
                .filter(line -> line.startsWith("{"))
                .findFirst()
                .orElse("")
                .getBytes(UTF_8))
        .forEachEntry(
            (setting, rounds) ->
                rows.add(
                    new Row(setting, rounds.valueStream().map(SdkMeasures::percentiles).toList())));
    return finding(sdk, rows);
  }

  private static Map<Quantity, Double> percentiles(JsonNode micros) {
    double[] sorted = micros.valueStream().mapToDouble(JsonNode::asDouble).sorted().toArray();
    return Map.of(P50, sorted[sorted.length / 2], P99, sorted[sorted.length * 99 / 100]);
  }

  private static Finding finding(String sdk, List<Row> rows) {
    List<Ratio> ratios =
        rows.stream()
            .skip(1)
            .map(
                row ->
                    Ratio.withoutTarget(
                        row.name() + " / defaults, p50", row.over(rows.get(0), P50)))
            .toList();
    return new Finding(
        "A GetItem hit through " + sdk + ": 1 KB, one connection", P50, rows, ratios);
  }
}
