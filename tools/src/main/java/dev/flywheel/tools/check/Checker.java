package dev.flywheel.tools.check;

import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.ScratchTable;
import dev.flywheel.tools.client.ScratchTable.Feature;
import dev.flywheel.tools.client.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.DoubleConsumer;

/**
 * Looks for stale reads. Concurrent clients write versioned items to a scratch table through any of
 * the endpoints, which must share their tables, and read them back through any of them.
 */
public final class Checker {
  private static final int WRITE_PERCENT = 12;

  private Checker() {}

  /**
   * Runs a check. Faults during it are counted in the result.
   *
   * @throws IOException if the scratch table cannot be created through the first endpoint
   */
  public static CheckResult check(List<Endpoint> endpoints, CheckSettings settings)
      throws IOException {
    return check(endpoints, settings, fraction -> {});
  }

  /** As {@link #check(List, CheckSettings)}, telling how far it is, from 0 to 1. */
  public static CheckResult check(
      List<Endpoint> endpoints, CheckSettings settings, DoubleConsumer progress)
      throws IOException {
    Set<Feature> features = EnumSet.of(Feature.GLOBAL_INDEX, Feature.LOCAL_INDEX);
    if (settings.stream) {
      features.add(Feature.STREAM);
    }
    try (ScratchTable table = ScratchTable.create(endpoints.get(0), features)) {
      for (Endpoint other : endpoints.subList(1, endpoints.size())) {
        table.awaitActive(other);
      }
      Run run = new Run(endpoints, settings, table.requests());
      Workers.run(
          settings.clients + (endpoints.size() > 1 ? 1 : 0),
          client -> {
            try (Connections connections = new Connections(run)) {
              if (client == settings.clients) {
                new Prober(run, connections).probeUntilOver();
              } else {
                work(run, client, connections, client == 0 ? progress : fraction -> {});
              }
            }
          });
      return run.tally.result(Duration.ofNanos(run.elapsedNanos()));
    }
  }

  private static void work(Run run, int client, Connections connections, DoubleConsumer progress) {
    SplittableRandom random = new SplittableRandom(run.settings.seed * Layout.ITEMS + client);
    ItemWriter writer = new ItemWriter(run, client, connections, random);
    ItemReader reader = new ItemReader(run, connections);
    List<Write> justWritten = List.of();
    while (run.claim()) {
      int endpoint = random.nextInt(run.endpoints.size());
      if (justWritten.isEmpty() && random.nextInt(100) < WRITE_PERCENT) {
        justWritten = writer.write(endpoint);
        progress.accept(run.progress());
      } else {
        // Straight after a write, look where the item was or where it went: races are brief.
        Write subject =
            justWritten.isEmpty()
                ? run.histories.get(random.nextInt(Layout.ITEMS)).lastAcknowledged()
                : justWritten.get(random.nextInt(justWritten.size()));
        justWritten = List.of();
        reader.read(Read.around(subject, ReadKind.draw(random), run.requests, random), endpoint);
      }
    }
  }
}
