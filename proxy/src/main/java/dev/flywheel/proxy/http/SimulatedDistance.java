package dev.flywheel.proxy.http;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;

/** Delays a backend's replies, as a network and a busy service would. */
public final class SimulatedDistance implements Backend {
  private static final double SPREAD = 0.15;
  private static final double STRAGGLERS = 0.02;
  private static final double STRAGGLER_MEAN = 1.5;

  private final Backend backend;
  private final Duration median;
  private final ScheduledExecutorService timer;

  public SimulatedDistance(Backend backend, Duration median, ScheduledExecutorService timer) {
    this.backend = backend;
    this.median = median;
    this.timer = timer;
  }

  /**
   * A delay as a multiple of the median: log-normal, with an exponential extra for one request in
   * fifty. That puts p90 near 1.2, p99 near 2 and p99.9 near 5.5.
   */
  static double multiple(RandomGenerator random) {
    double usual = Math.exp(SPREAD * random.nextGaussian());
    return random.nextDouble() < STRAGGLERS
        ? usual + STRAGGLER_MEAN * random.nextExponential()
        : usual;
  }

  @Override
  public CompletableFuture<Reply> handle(Request request) {
    long nanos = (long) (median.toNanos() * multiple(ThreadLocalRandom.current()));
    return backend
        .handle(request)
        .thenCompose(
            reply -> {
              CompletableFuture<Reply> late = new CompletableFuture<>();
              var unused = timer.schedule(() -> late.complete(reply), nanos, TimeUnit.NANOSECONDS);
              return late;
            });
  }
}
