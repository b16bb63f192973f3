package dev.flywheel.app.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.app.Flywheel;
import dev.flywheel.app.config.Commands;
import dev.flywheel.app.harness.Api;
import dev.flywheel.app.harness.Programs;
import dev.flywheel.app.harness.YamlFile;
import dev.flywheel.app.server.Heap;
import dev.flywheel.app.server.ServeCommand;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Command;

/** Checks the files in {@code deploy/} as far as can be done without a cluster. */
class SidecarTest {
  private final JsonNode pod = read("kubernetes.yaml").at("/spec/template/spec/initContainers/0");
  private final JsonNode task = read("ecs-task.json").at("/containerDefinitions/0");

  @Command(subcommands = ServeCommand.class)
  static final class Root {}

  @Test
  void theirArgumentsSuitTheImageAndTheirMemory() {
    String limit = pod.at("/resources/limits/memory").asText().replace("Mi", "");
    assertFits(pod.get("args"), Long.parseLong(limit));
    assertFits(task.get("command"), task.get("memory").asLong());
  }

  @Test
  void theirProbesTellWhetherItServes() {
    ProcessBuilder healthCheck;
    try (Flywheel flywheel = Flywheel.start()) {
      assertThat(pod.findValues("httpGet"))
          .hasSize(3)
          .map(probe -> Api.fetch(flywheel.adminEndpoint(), probe.get("path").asText()))
          .allMatch(reply -> reply.statusCode() == 200);
      String script = task.at("/healthCheck/command/3").asText();
      String port = String.valueOf(flywheel.adminEndpoint().getPort());
      healthCheck = Programs.command(Map.of(), List.of("bash", "-c", script.replace("8090", port)));
      Programs.run(healthCheck);
    }
    assertThat(Programs.attempt(healthCheck).status()).isNotZero();
  }

  /** Only parses them: started, they would call AWS. */
  private static void assertFits(JsonNode arguments, long megabytes) {
    Commands image = new Commands(Root::new, Map.of("FLYWHEEL_REQUIRE_BACKEND", "true"), Map.of());
    String[] words = arguments.valueStream().map(JsonNode::asText).toArray(String[]::new);
    long cacheSize = ((ServeCommand) image.parse(words)).cacheSize();
    assertThat(Heap.megabytesWithin(megabytes << 20, cacheSize))
        .isEqualTo(Heap.megabytesWithin(1L << 40, cacheSize));
  }

  private static JsonNode read(String file) {
    return YamlFile.read(Programs.ROOT.resolve("deploy/" + file));
  }
}
