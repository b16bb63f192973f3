package dev.flywheel.app;

import dev.flywheel.app.config.UserError;
import dev.flywheel.app.server.ServerCommand;
import java.util.Map;

/**
 * Prints the memory flags for the JVM that is to run a server's command line. The launcher asks
 * before it starts that JVM, so that options are read in one place, wherever they were set.
 */
public final class MemoryFlags {
  private MemoryFlags() {}

  public static void main(String[] args) {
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
}
