package dev.flywheel.benchmarks.faults;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Programs;
import dev.flywheel.benchmarks.process.Scripts;
import dev.flywheel.tools.client.Cleanup;
import dev.flywheel.tools.cost.CountingRelay;
import dev.flywheel.tools.report.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code benchmarks/faults}. */
@Command(
    name = "benchmarks/faults",
    description =
        "Fails a fleet of three under load, beside the checker, and reports what that costs.",
    showDefaultValues = true,
    sortOptions = false)
public final class FaultBench implements Callable<Integer> {
  @Option(names = "--layout", description = "Of Valkey: ${COMPLETION-CANDIDATES}.")
  Valkey.Layout layout = Valkey.Layout.SINGLE;

  @Option(
      names = "--soak-minutes",
      description = "Run random faults for so long, and not each once.")
  int soakMinutes;

  @Option(names = "--rate", description = "Requests a second to each member, beside the checker's.")
  int rate = 200;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(Scripts.execute(new FaultBench(), arguments));
  }

  @Override
  public Integer call() throws IOException {
    if (rate < 1 || soakMinutes < 0) {
      throw new IllegalArgumentException("The rate must be at least 1, and the minutes 0 or more");
    }
    System.out.println(Machine.describe());
    System.out.print(Programs.output(List.of("valkey-server", "--version")));
    List<String> problems = new ArrayList<>();
    Path folder = Files.createTempDirectory("flywheel-faults");
    // Between two windows of one fault, expiry would pass for its cost.
    List<String> options = soakMinutes > 0 ? List.of() : List.of("--item-ttl=1h", "--query-ttl=1h");
    try (Cleanup unused = Cleanup.deleting(folder);
        Valkey valkey = new Valkey(layout, folder);
        FlywheelProcess store =
            FlywheelProcess.start(List.of(FlywheelProcess.launcher(), "store"), folder);
        CountingRelay relay = new CountingRelay(store.endpoint(), 0)) {
      valkey.create();
      try (Members members = new Members(relay.uri(), valkey, folder, options);
          SteadyLoad load = new SteadyLoad(store.endpoint(), members.endpoints())) {
        members.start();
        load.start(rate);
        // At full speed, the memory that a soak's writes take would follow the machine's idle time.
        Duration pause = Duration.ofMillis(soakMinutes > 0 ? 200 : 0);
        FleetRig rig = new FleetRig(valkey, members, load, relay, pause);
        rig.check(Duration.ofSeconds(15), true, 0).join(); // For the compilers.
        if (soakMinutes > 0) {
          new RandomFaults(rig, problems).run(Duration.ofMinutes(soakMinutes));
        } else {
          new EachFault(rig, layout, problems).run();
        }
      }
    }
    System.out.println(problems.isEmpty() ? "Passed" : "FAILED:\n" + String.join("\n", problems));
    return problems.isEmpty() ? 0 : 1;
  }
}
