package dev.flywheel.tools.report;

/** Names the machine that a figure was taken on. */
public final class Machine {
  private Machine() {}

  public static String describe() {
    return "%s %s, %d cores, Java %d"
        .formatted(
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            Runtime.getRuntime().availableProcessors(),
            Runtime.version().feature());
  }
}
