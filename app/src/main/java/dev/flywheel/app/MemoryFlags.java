package dev.flywheel.app;

import dev.flywheel.app.config.UserError;
import dev.flywheel.app.server.MemoryPlan;
import dev.flywheel.app.server.ServerCommand;
import java.util.List;
import java.util.Map;

/**
 * Prints the memory flags for the JVM that is to run a server's command line. The launcher asks
 * before it starts that JVM, so that options are read in one place, wherever they were set.
 */
public final class MemoryFlags {
  private MemoryFlags() {}

  public static void main(String[] args) {
    List<String> usual = mayChooseCacheSize(args) ? null : MemoryPlan.usualJavaFlags();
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

  /** Reading the options takes a quarter of a start, and with memory to spare only this matters. */
  private static boolean mayChooseCacheSize(String[] args) {
    String line = String.join(" ", args);
    return line.contains("--cache-size")
        || line.contains("--config")
        || System.getenv("FLYWHEEL_CACHE_SIZE") != null
        || System.getenv("FLYWHEEL_CONFIG") != null;
  }
}
