package dev.flywheel.benchmarks.process;

import java.io.IOException;
import picocli.CommandLine;

/** What the commands behind the scripts in {@code benchmarks/} share. */
public final class Scripts {
  private Scripts() {}

  /** Runs a picocli command and gives its exit status. A bad option or setting gets one line. */
  public static int execute(Object command, String... arguments) {
    return new CommandLine(command)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(
            (failure, line, parsed) -> {
              if (failure instanceof IOException || failure instanceof IllegalArgumentException) {
                line.getErr().println(failure.getMessage());
                return 1;
              }
              throw failure;
            })
        .execute(arguments);
  }
}
