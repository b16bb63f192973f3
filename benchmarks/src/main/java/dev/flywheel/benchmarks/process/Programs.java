package dev.flywheel.benchmarks.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.tools.client.Cleanup;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Runs outside programs to their end. */
public final class Programs {
  private Programs() {}

  /** The words of a command line. */
  public static List<String> command(Object... words) {
    return Stream.of(words).map(String::valueOf).toList();
  }

  /** What the program printed. Fails with that text if its exit status is not 0. */
  public static String output(List<String> command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (Cleanup unused = Cleanup.onExit(process::destroy)) {
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IOException(command.get(0) + " failed: " + output.strip());
      }
      return output;
    }
  }

  /** Keeps every thread of a process, and its later children, on cores such as "0" or "0,1". */
  public static void pin(long pid, String cores) throws IOException {
    List<String> taskset = command("taskset", "--all-tasks", "--pid", "--cpu-list", cores, pid);
    try {
      output(taskset);
    } catch (IOException threadEndedMeanwhile) {
      output(taskset);
    }
  }
}
