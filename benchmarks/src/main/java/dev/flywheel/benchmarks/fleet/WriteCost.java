package dev.flywheel.benchmarks.fleet;

import static java.util.Locale.ROOT;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Server;
import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.RawClient;
import dev.flywheel.tools.client.Requests;
import dev.flywheel.tools.client.ScratchTable;
import dev.flywheel.tools.client.Workers;
import dev.flywheel.tools.report.TextTable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * What a PutItem costs through a member of a fleet, beside the same through a proxy that has none.
 *
 * @param listener another member, which only hears of the writes
 */
record WriteCost(
    FlywheelProcess store,
    FlywheelProcess alone,
    FlywheelProcess member,
    FlywheelProcess listener,
    Server server) {
  private static final int ITEMS = 10_000;
  private static final int MANY = 32;
  private static final List<String> COLUMNS =
      List.of("writes/s", "p50 µs", "proxy µs", "listener µs", "server µs", "messages", "bytes");

  String measure(Duration warmUp, Duration length) throws IOException {
    ScratchTable table = ScratchTable.create(store.endpoint(), Set.of());
    table.abandon();
    write(alone, table.requests(), MANY, warmUp.dividedBy(2));
    write(member, table.requests(), MANY, warmUp.dividedBy(2));
    TextTable rows = new TextTable();
    rows.row("", COLUMNS);
    for (int writers : List.of(1, MANY)) {
      rows.row(writers + " writing, alone", row(alone, table.requests(), writers, length));
      rows.row(writers + " writing, fleet", row(member, table.requests(), writers, length));
    }
    return "\nProcessor time and link traffic for each write, heartbeats included\n" + rows;
  }

  private List<String> row(FlywheelProcess proxy, Requests requests, int writers, Duration length)
      throws IOException {
    double[] before = totals(proxy);
    Histogram micros = write(proxy, requests, writers, length);
    double[] after = totals(proxy);
    double writes = (double) micros.getTotalCount();
    String[] cells = new String[COLUMNS.size()];
    cells[0] = String.format(ROOT, "%,.0f", writes / (double) length.toSeconds());
    cells[1] = String.format(ROOT, "%,d", micros.getValueAtPercentile(50));
    for (int i = 0; i < after.length; i++) {
      boolean applies = i == 0 || proxy.equals(member);
      cells[2 + i] = applies ? String.format(ROOT, "%.2f", (after[i] - before[i]) / writes) : "";
    }
    return List.of(cells);
  }

  private double[] totals(FlywheelProcess proxy) throws IOException {
    return new double[] {
      proxy.server().cpuTime().toNanos() / 1e3,
      listener.server().cpuTime().toNanos() / 1e3,
      server.cpuTime().toNanos() / 1e3,
      member.metrics().sum("flywheel_fleet_messages_total", "sent"),
      member.metrics().sum("flywheel_fleet_bytes_total", "sent")
    };
  }

  private static Histogram write(
      FlywheelProcess proxy, Requests requests, int writers, Duration length) throws IOException {
    Histogram micros = new ConcurrentHistogram(3);
    long end = System.nanoTime() + length.toNanos();
    Workers.run(
        writers,
        writer -> {
          try (RawClient client = new RawClient(proxy.endpoint())) {
            for (int i = writer; System.nanoTime() - end < 0; i = (i + writers) % ITEMS) {
              long start = System.nanoTime();
              client.require(Operation.PUT_ITEM, requests.put(Requests.key("item" + i, 0)));
              micros.recordValue((System.nanoTime() - start) / 1000);
            }
          }
        });
    return micros;
  }
}
