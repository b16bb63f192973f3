package dev.flywheel.proxy.metrics;

import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;

/** Counts and times the requests that clients send. It is on the hit path. */
public final class RequestMeters implements MultiCollector {
  /** Past this many tables, as when tests create them by the thousand, the label is left empty. */
  private static final int MAX_TABLES = 1000;

  private static final int OUTCOMES = CacheOutcome.values().length;

  private record Series(
      Operation operation,
      CacheOutcome outcome,
      LatencyHistogram latency,
      Map<String, LongAdder> byTable) {}

  private final AtomicReferenceArray<Series> series =
      new AtomicReferenceArray<>(Operation.values().length * OUTCOMES);
  private final LongAdder connections = new LongAdder();

  public void record(Operation operation, Reply reply, long nanos) {
    Series found = series(operation, reply.outcome());
    found.latency().record(nanos);
    LongAdder count = found.byTable().get(reply.table());
    if (count == null) {
      String table = found.byTable().size() < MAX_TABLES ? reply.table() : Reply.NO_TABLE;
      count = found.byTable().computeIfAbsent(table, unused -> new LongAdder());
    }
    count.increment();
  }

  public void connectionOpened() {
    connections.increment();
  }

  public void connectionClosed() {
    connections.decrement();
  }

  @Override
  public MetricSnapshots collect() {
    CounterSnapshot.Builder requests =
        CounterSnapshot.builder().name("flywheel_requests").help("Requests answered.");
    HistogramSnapshot.Builder durations =
        HistogramSnapshot.builder()
            .name("flywheel_request_duration_seconds")
            .help("Time from a request's headers to its reply.");
    for (int i = 0; i < series.length(); i++) {
      Series one = series.get(i);
      if (one != null) {
        Labels labels =
            Labels.of("operation", one.operation().wireName(), "cache", one.outcome().label());
        durations.dataPoint(one.latency().snapshot(labels));
        one.byTable()
            .forEach(
                (table, count) ->
                    requests.dataPoint(
                        CounterDataPointSnapshot.builder()
                            .labels(labels.add("table", table))
                            .value(count.doubleValue())
                            .build()));
      }
    }
    GaugeSnapshot open =
        GaugeSnapshot.builder()
            .name("flywheel_connections")
            .help("Open client connections.")
            .dataPoint(GaugeDataPointSnapshot.builder().value(connections.doubleValue()).build())
            .build();
    return MetricSnapshots.of(requests.build(), durations.build(), open);
  }

  @SuppressWarnings("EnumOrdinal") // An array index that never leaves this class.
  private Series series(Operation operation, CacheOutcome outcome) {
    int index = operation.ordinal() * OUTCOMES + outcome.ordinal();
    if (series.get(index) == null) {
      series.compareAndSet(
          index,
          null,
          new Series(operation, outcome, new LatencyHistogram(), new ConcurrentHashMap<>()));
    }
    return series.get(index);
  }
}
