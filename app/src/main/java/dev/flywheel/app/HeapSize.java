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
      if (Main.commands(System.getenv(), Map.of()).parse(args) instanceof ServeCommand serve) {
        long megabytes = Heap.megabytesFor(serve.cacheSize());
        long memory =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        System.out.println(megabytes < memory >> 20 ? String.valueOf(megabytes) : "too-large");
      }
    } catch (UserError error) {
      // The real JVM will report it.
    }
  }
}
