package dev.flywheel.proxy.metrics;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;

/**
 * Latencies in buckets from 5 µs to 10 s. Recording is two additions, where a Micrometer timer
 * would also read the clock and rotate windows.
 */
public final class LatencyHistogram {
  static final long[] BOUNDS_MICROS = {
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

  private final LongAdder[] buckets = new LongAdder[BOUNDS_MICROS.length + 1];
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

  /** All that has been recorded so far. */
  public Latencies read() {
    return new Latencies(
        Arrays.stream(buckets).mapToLong(LongAdder::sum).toArray(), sumNanos.sum());
  }
}
