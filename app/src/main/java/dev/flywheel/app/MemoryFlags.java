package dev.flywheel.app;

import dev.flywheel.app.config.UserError;
import dev.flywheel.app.server.MemoryPlan;
import dev.flywheel.app.server.ServerCommand;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Prints the memory flags for the JVM that is to run a server's command line. The launcher asks
 * before it starts that JVM, so that options are read in one place, wherever they were set.
 */
public final class MemoryFlags {
  private MemoryFlags() {}

  public static void main(String[] args) {
    List<String> usual = mayChooseMemory(args) ? null : MemoryPlan.usualJavaFlags();
    if (usual != null) {
      System.out.println(String.join(" ", usual));
      return;
    }
    Object command;
    try {
      command = Main.commands(System.getenv(), Map.of()).parse(args);
    } catch (UserError malformed) {
      return; // The server's JVM reports it.
    }
    try {
      if (command instanceof ServerCommand server) {
        System.out.println(String.join(" ", server.javaFlags()));
      }
    } catch (UserError tooLarge) {
      System.err.println("flywheel: " + tooLarge.getMessage());
      System.exit(1);
    }
  }

  /** Reading the options takes a quarter of a start, and with memory to spare only these matter. */
  private static boolean mayChooseMemory(String[] args) {
    String line = String.join(" ", args);
    return Stream.of("cache-size", "config", "in-memory")
        .anyMatch(
            name ->
                line.contains("--" + name)
                    || System.getenv("FLYWHEEL_" + name.toUpperCase(Locale.ROOT).replace('-', '_'))
                        != null);
  }
}
