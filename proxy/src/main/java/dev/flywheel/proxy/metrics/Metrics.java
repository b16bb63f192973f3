package dev.flywheel.proxy.metrics;

import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.cache.stats.CacheStats;
import dev.flywheel.cache.stats.RemovalCause;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Locale;

/** Everything that {@code /metrics} exports. */
public final class Metrics implements AutoCloseable {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final RequestMeters requests = new RequestMeters();
  private final JvmGcMetrics collections = new JvmGcMetrics();

  public Metrics() {
    registry.getPrometheusRegistry().register(requests);
    collections.bindTo(registry);
    new JvmMemoryMetrics().bindTo(registry);
    new JvmThreadMetrics().bindTo(registry);
    new FileDescriptorMetrics().bindTo(registry);
    new ProcessorMetrics().bindTo(registry);
    new UptimeMetrics().bindTo(registry);
  }

  public RequestMeters requests() {
    return requests;
  }

  public MeterRegistry registry() {
    return registry;
  }

  /** Exports a cache's size and removals. */
  public void watch(CacheStats stats) {
    for (CacheKind kind : CacheKind.values()) {
      Gauge.builder("flywheel.cache.size.bytes", () -> stats.bytes.get(kind))
          .description("Heap that entries take, with their bookkeeping.")
          .tag("kind", label(kind))
          .register(registry);
      Gauge.builder("flywheel.cache.entries", () -> stats.entries.get(kind))
          .description("Entries held.")
          .tag("kind", label(kind))
          .register(registry);
    }
    for (RemovalCause cause : RemovalCause.values()) {
      FunctionCounter.builder("flywheel.cache.removals", stats, s -> s.removals.get(cause))
          .description("Entries removed; the cause \"size\" is eviction.")
          .tag("cause", label(cause))
          .register(registry);
    }
  }

  /** In Prometheus's text format. Too slow for an event loop. */
  public String scrape() {
    return registry.scrape();
  }

  @Override
  public void close() {
    collections.close();
    registry.close();
  }

  private static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
