package dev.flywheel.app.server;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.flywheel.app.config.UserError;
import dev.flywheel.cache.CacheAdmin;
import dev.flywheel.protocol.Backend;
import dev.flywheel.proxy.warm.HotFile;
import dev.flywheel.proxy.warm.WarmStart;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Option;

/** The options with which a proxy starts warm. */
final class WarmOptions {
  private static final Duration SAVE_PERIOD = Duration.ofMinutes(1);

  @Option(
      names = "--warm-start",
      description = "Remember which keys and queries are hot, and fetch them again at start.")
  boolean on;

  @Option(
      names = "--warm-start-rate",
      paramLabel = "N",
      description = "The most read units a second that this may use.")
  int rate = 1000;

  @Option(
      names = "--warm-start-timeout",
      paramLabel = "TIME",
      defaultValue = "30s",
      description = "How long it may put off being ready.")
  Duration timeout = Duration.ZERO;

  /**
   * Starts to fetch, if it is on. What is hot is saved now and then, and when the parts close.
   *
   * @return completes when the proxy is as warm as it is going to get
   */
  CompletableFuture<?> start(
      Backend front, CacheAdmin cache, String backend, StateFolder state, Parts parts) {
    if (!on) {
      return completedFuture(null);
    }
    if (rate < 1 || rate > 1_000_000 || timeout.isZero() || timeout.toHours() > 0) {
      throw new UserError(
          "--warm-start-rate must be from 1 to 1000000, and --warm-start-timeout above 0 and under an hour");
    }
    if (cache.settings().shadow()) {
      throw new UserError("--warm-start has no use with --shadow, which fetches nothing");
    }
    HotFile file = new HotFile(state.prepare("hot-reads.gz"), backend);
    WarmStart warm = new WarmStart(file, front, cache, new WarmStart.Limits(rate, timeout));
    parts.onClose(warm::save);
    ScheduledExecutorService thread = parts.thread("flywheel-warm");
    long period = SAVE_PERIOD.toMillis();
    var unused = thread.scheduleWithFixedDelay(warm::save, period, period, TimeUnit.MILLISECONDS);
    return CompletableFuture.runAsync(warm::fetch, thread);
  }
}
