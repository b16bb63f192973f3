package dev.flywheel.app;

import com.sun.management.OperatingSystemMXBean;
import dev.flywheel.app.config.UserError;
import dev.flywheel.app.server.Heap;
import dev.flywheel.app.server.ServeCommand;
import java.lang.management.ManagementFactory;
import java.util.Map;

/**
 * Prints the heap, in megabytes, that a command line needs. The launcher asks before it starts the
 * real JVM, so that the cache's size is read in one place, wherever it was set.
 */
public final class HeapSize {
  private HeapSize() {}

  public static void main(String[] args) {
    try {
      Object command = Main.commands(System.getenv(), Map.of()).parse(args);
      long memory =
          ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
      long cacheSize = command instanceof ServeCommand serve ? serve.cacheSize() : 0;
      Heap.megabytesWithin(memory, cacheSize)
          .ifPresentOrElse(System.out::println, () -> System.out.println("too-large"));
    } catch (UserError error) {
      System.out.println(64); // Enough for the real JVM to report it.
    }
  }
}
