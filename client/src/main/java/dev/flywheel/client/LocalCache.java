package dev.flywheel.client;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.flywheel.cache.CachingBackend;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Unawaited;
import dev.flywheel.proxy.fleet.FleetReport;
import dev.flywheel.proxy.metrics.MetricSources;
import dev.flywheel.proxy.socket.EventLoops;
import dev.flywheel.proxy.upstream.Credentials;
import dev.flywheel.proxy.wiring.FleetStart;
import dev.flywheel.proxy.wiring.Readiness;
import dev.flywheel.proxy.wiring.RemoteCache;
import dev.flywheel.proxy.wiring.Resources;
import dev.flywheel.proxy.wiring.WarmChoice;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Vertx;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/** The cache of one client, started as {@code serve} starts its own, but with no port. */
final class LocalCache {
  final Choices choices;
  final Entrance entrance;
  final ResponseMemos responses;
  final CachingBackend backend;
  final Readiness readiness;
  final AwsCredentialsProvider credentials;

  /** It runs until the resources are closed. */
  LocalCache(
      Choices choices,
      @Nullable AwsCredentialsProvider given,
      MeterRegistry registry,
      Resources resources) {
    this.choices = choices;
    resources.onClose(EventLoops::endTerminationThread);
    Vertx vertx = EventLoops.startInBackground();
    resources.onClose(() -> vertx.close().await());

    AwsCredentialsProvider provider =
        given == null ? Credentials.defaultProvider(choices.remote.upstream()) : uncloseable(given);
    credentials = uncloseable(provider);
    MetricSources metrics = new MetricSources();
    metrics.requests().slowLog().logLongerThan(choices.slowLog);
    RemoteCache opened =
        RemoteCache.open(
            choices.remote,
            choices.cache,
            choices.fleet,
            resources.add(new Credentials(provider)),
            vertx,
            metrics,
            resources);
    backend = opened.cache();
    Backend front = opened.front();
    FleetStart member = opened.member();
    if (member != null) {
      member.awaitJoin();
      metrics.add(new FleetReport(member.fleet()));
    }
    WarmChoice warm = choices.warm;
    readiness =
        new Readiness(
            member,
            warm == null
                ? completedFuture(null)
                : warm.start(front, backend.admin(), opened.description(), resources));

    entrance = new Entrance(front, vertx, metrics.requests());
    responses = new ResponseMemos(backend, entrance);
    metrics.add(responses);
    RegistryMeters meters = resources.add(new RegistryMeters(registry, metrics));
    meters.refresh();
    ScheduledExecutorService thread = resources.thread("flywheel-client");
    everySecond(thread, meters::refresh);
    everySecond(thread, responses::sweep);
  }

  /** The SDK's clients close the provider that they are given, and so does {@link Credentials}. */
  @SuppressWarnings("UnnecessaryMethodReference") // It hides the provider's other interfaces.
  private static AwsCredentialsProvider uncloseable(AwsCredentialsProvider provider) {
    return provider::resolveCredentials;
  }

  private static void everySecond(ScheduledExecutorService thread, Runnable task) {
    // A failure that reached the timer would end it for good.
    Runnable logged = () -> Unawaited.logFailureOf(CompletableFuture.runAsync(task, Runnable::run));
    var unused = thread.scheduleWithFixedDelay(logged, 1, 1, TimeUnit.SECONDS);
  }
}
