package dev.flywheel.tools.load;

import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.ScratchTable;
import dev.flywheel.tools.report.Progress;
import java.io.IOException;

/** Runs the same requests through a proxy and directly against its upstream. */
public final class Bench {
  /** One way to the table: at the fixed rate, and then as fast as the connections go. */
  record Route(Recording paced, Recording unpaced) {
    boolean hadErrors() {
      return !paced.errors().isEmpty() || !unpaced.errors().isEmpty();
    }
  }

  /** The results for one proxy and its upstream. The title says what, if anything, is simulated. */
  public static final class Result {
    final String title;
    final int items;
    final Route proxy;
    final Route direct;

    private Result(String title, int items, Route proxy, Route direct) {
      this.title = title;
      this.items = items;
      this.proxy = proxy;
      this.direct = direct;
    }

    public boolean hadErrors() {
      return proxy.hadErrors() || direct.hadErrors();
    }
  }

  private Bench() {}

  /** Uses a scratch table, which is made, filled and removed through the direct endpoint. */
  public static Result run(String title, Endpoint proxy, Endpoint direct, BenchSettings settings)
      throws IOException {

    Workload workload = settings.workload();
    try (ScratchTable table = ScratchTable.create(direct, workload.features())) {
      table.awaitActive(proxy);
      Traffic traffic = Traffic.load(workload, table, settings.items(), settings.itemBytes());
      try (Load viaProxy = connect(proxy, traffic, settings);
          Load directly = connect(direct, traffic, settings)) {
        // Both warm up before either is measured, since they share the client and the upstream.
        // Direct writes go around the proxy, so none falls between its warm-up and its figures.
        try (Progress unused = Progress.over("warm", settings.warmUp().multipliedBy(2))) {
          warmUp(directly, direct, settings);
          warmUp(viaProxy, proxy, settings);
        }
        return new Result(
            title,
            traffic.items(),
            measure("proxy", viaProxy, settings),
            measure("direct", directly, settings));
      }
    }
  }

  private static Load connect(Endpoint endpoint, Traffic traffic, BenchSettings settings) {
    return new Load(traffic, settings.connections(), () -> settings.client().connect(endpoint));
  }

  private static void warmUp(Load load, Endpoint endpoint, BenchSettings settings)
      throws IOException {
    Recording recording = load.unpaced(settings.warmUp(), 3 * settings.seed());
    if (recording.answered() == 0) {
      throw new IOException("Every request to " + endpoint + " failed: " + recording.errors());
    }
  }

  private static Route measure(String name, Load load, BenchSettings settings) throws IOException {
    try (Progress unused = Progress.over(name, settings.duration().plus(settings.warmUp()))) {
      return new Route(
          load.paced(settings.rate(), settings.duration(), 3 * settings.seed() + 1),
          load.unpaced(settings.warmUp(), 3 * settings.seed() + 2));
    }
  }
}
