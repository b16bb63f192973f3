package dev.flywheel.benchmarks.peers;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.benchmarks.process.Programs;
import dev.flywheel.benchmarks.process.Scripts;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.report.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code benchmarks/compare}. */
@Command(
    name = "benchmarks/compare",
    description = "Measures Flywheel beside its peers, and prints each ratio beside its target.",
    showDefaultValues = true,
    sortOptions = false)
public final class Compare implements Callable<Integer> {
  @Parameters(
      paramLabel = "MEASURE",
      description = "Any of ${COMPLETION-CANDIDATES}.",
      showDefaultValue = CommandLine.Help.Visibility.NEVER)
  List<Measure> named = List.of();

  @Mixin Settings settings = new Settings();

  @Option(names = "--json", description = "Where to write every round's figures.")
  Path json = Path.of("flywheel-compare.json");

  @Option(names = "--svg", description = "Where to draw the chosen measures.")
  @Nullable Path svg;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(Scripts.execute(new Compare(), arguments));
  }

  /** A missed target is a result. Only a measure that could not be taken is a failure. */
  @Override
  public Integer call() throws IOException {
    settings.validate();
    List<Measure> measures =
        named.isEmpty()
            ? Stream.of(Measure.values()).filter(measure -> measure.suits(settings)).toList()
            : named;
    String machine = Machine.describe();
    Programs.pin(ProcessHandle.current().pid(), Integer.toString(settings.clientCore));
    String method =
        "Server on one core, client on another, median of %d rounds of %d s. %s."
            .formatted(settings.rounds, settings.seconds, machine);
    System.out.println(method);
    ObjectNode report = Json.object().put("method", method);
    List<Finding> findings = new ArrayList<>();
    for (Measure measure : measures) {
      System.out.print("\n[" + measure + "] ");
      try {
        Finding finding = measure.take(settings);
        findings.add(finding);
        System.out.print(finding.toText());
        report.set(measure.toString(), finding.toJson());
      } catch (IOException e) {
        System.out.println("NOT MEASURED: " + e.getMessage());
        report.putObject(measure.toString()).put("error", e.getMessage());
      }
      Files.writeString(json, report.toPrettyString());
    }
    if (svg != null) {
      Files.writeString(svg, BarPlot.draw(findings, method));
    }
    return findings.size() == measures.size() ? 0 : 1;
  }
}
