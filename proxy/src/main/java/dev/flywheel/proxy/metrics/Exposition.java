package dev.flywheel.proxy.metrics;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/**
 * One scrape's metrics. They are read afresh from their owners each time, so a series lasts only as
 * long as the thing that it describes.
 */
public final class Exposition {
  /** Anything with metrics. It is asked at each scrape, off the event loops. */
  @FunctionalInterface
  public interface Source {
    void export(Exposition out);
  }

  /** Takes a counter's or a gauge's series. Labels are name, value, name, value. */
  @FunctionalInterface
  public interface Numbers {
    void add(double value, String... labels);
  }

  /** Takes a histogram's series. */
  @FunctionalInterface
  public interface Histograms {
    void add(LatencyHistogram histogram, String... labels);
  }

  private static final String PREFIX = "flywheel_";

  private final List<Supplier<MetricSnapshot>> families = new ArrayList<>();

  Exposition() {}

  /** How an enum's constant is spelled in labels and in the admin API. */
  public static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** Starts {@code flywheel_NAME_total}. */
  public Numbers counter(String name, String help) {
    CounterSnapshot.Builder family = CounterSnapshot.builder().name(PREFIX + name).help(help);
    families.add(family::build);
    return (value, labels) ->
        family.dataPoint(
            CounterDataPointSnapshot.builder().labels(Labels.of(labels)).value(value).build());
  }

  /** Starts {@code flywheel_NAME}. */
  public Numbers gauge(String name, String help) {
    GaugeSnapshot.Builder family = GaugeSnapshot.builder().name(PREFIX + name).help(help);
    families.add(family::build);
    return (value, labels) ->
        family.dataPoint(
            GaugeDataPointSnapshot.builder().labels(Labels.of(labels)).value(value).build());
  }

  /** Starts {@code flywheel_NAME_seconds}. */
  public Histograms histogram(String name, String help) {
    HistogramSnapshot.Builder family =
        HistogramSnapshot.builder().name(PREFIX + name + "_seconds").help(help);
    families.add(family::build);
    return (histogram, labels) -> family.dataPoint(histogram.read().snapshot(Labels.of(labels)));
  }

  MetricSnapshots snapshots() {
    return new MetricSnapshots(families.stream().map(Supplier::get).toList());
  }
}
