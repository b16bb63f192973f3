package dev.flywheel.app.observe;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flywheel.app.harness.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;

/** The files of {@code dashboards/}. */
final class Dashboards {
  static final Path FOLDER = Programs.ROOT.resolve("dashboards");
  static final Path ALERTS = FOLDER.resolve("prometheus/alerts.yml");

  private Dashboards() {}

  static List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(FOLDER.resolve("grafana/dashboards"))) {
      return files.sorted().toList();
    }
  }

  static List<JsonNode> alerts() {
    return read(ALERTS).findParents("alert");
  }

  /** YAML, or JSON. */
  static JsonNode read(Path file) {
    try {
      Object tree = new Yaml().load(Files.readString(file));
      return new ObjectMapper().valueToTree(tree);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
