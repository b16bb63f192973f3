package dev.flywheel.proxy.metrics;

import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.DoubleStream;

/**
 * Latencies in buckets from 5 µs to 10 s. Recording is two additions, where a Micrometer timer
 * would also read the clock and rotate windows.
 */
public final class LatencyHistogram {
  private static final long[] BOUNDS_MICROS = {
    5,
    10,
    25,
    50,
    100,
    250,
    500,
    1_000,
    2_500,
    5_000,
    10_000,
    25_000,
    50_000,
    100_000,
    250_000,
    500_000,
    1_000_000,
    2_500_000,
    5_000_000,
    10_000_000
  };
  private static final double[] BOUNDS_SECONDS =
      DoubleStream.concat(
              Arrays.stream(BOUNDS_MICROS).mapToDouble(micros -> micros / 1e6),
              DoubleStream.of(Double.POSITIVE_INFINITY))
          .toArray();

  private final LongAdder[] buckets = new LongAdder[BOUNDS_SECONDS.length];
  private final LongAdder sumNanos = new LongAdder();

  public LatencyHistogram() {
    Arrays.setAll(buckets, i -> new LongAdder());
  }

  public void record(long nanos) {
    int bucket = 0;
    while (bucket < BOUNDS_MICROS.length && nanos > BOUNDS_MICROS[bucket] * 1000) {
      bucket++;
    }
    buckets[bucket].increment();
    sumNanos.add(nanos);
  }

  public HistogramDataPointSnapshot snapshot(Labels labels) {
    long[] counts = Arrays.stream(buckets).mapToLong(LongAdder::sum).toArray();
    return HistogramDataPointSnapshot.builder()
        .labels(labels)
        .classicHistogramBuckets(ClassicHistogramBuckets.of(BOUNDS_SECONDS, counts))
        .sum(sumNanos.sum() / 1e9)
        .build();
  }
}
