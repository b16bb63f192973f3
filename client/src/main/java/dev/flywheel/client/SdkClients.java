package dev.flywheel.client;

import static software.amazon.awssdk.core.client.config.SdkAdvancedAsyncClientOption.FUTURE_COMPLETION_EXECUTOR;

import dev.flywheel.proxy.upstream.Upstream;
import dev.flywheel.proxy.wiring.Resources;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import software.amazon.awssdk.awscore.AwsClient;
import software.amazon.awssdk.awscore.endpoints.AccountIdEndpointMode;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.auth.spi.scheme.AuthSchemeOption;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbAsyncClient;
import software.amazon.awssdk.services.dynamodb.DynamoDbBaseClientBuilder;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.utils.Lazy;

/** Builds the SDK's own clients, when they are first needed. They close with the resources. */
final class SdkClients {
  /** The cache signs what it sends on, so a signature before it would be wasted. */
  private static final List<AuthSchemeOption> UNSIGNED =
      List.of(AuthSchemeOption.builder().schemeId("smithy.api#noAuth").build());

  /** For the requests that go around the cache. Most applications never need them. */
  final Supplier<AwsClient> directSync;

  final Supplier<AwsClient> directAsync;

  /** Where the asynchronous client parses replies, and completes its futures. */
  final Executor responseThreads;

  /** Left to itself, each asynchronous waiter would start a thread. */
  final ScheduledExecutorService waiterThread;

  private final LocalCache cache;
  private final Upstream upstream;
  private final ClientOverrideConfiguration overrides;
  private final Resources resources;
  private final Transport transport;

  SdkClients(LocalCache cache, ClientOverrideConfiguration overrides, Resources resources) {
    this.cache = cache;
    this.upstream = cache.choices.remote.upstream();
    this.overrides = overrides;
    this.resources = resources;
    responseThreads = responseThreads(resources);
    waiterThread = waiterThread(resources);
    transport = new Transport(cache.entrance, cache.responses.tickets, responseThreads);
    directSync = new Lazy<AwsClient>(() -> direct(DynamoDbClient.builder()))::getValue;
    directAsync = new Lazy<AwsClient>(() -> direct(DynamoDbAsyncClient.builder()))::getValue;
  }

  DynamoDbClient cachedSync() {
    return cached(DynamoDbClient.builder().httpClient(transport));
  }

  DynamoDbAsyncClient cachedAsync() {
    return cached(
        DynamoDbAsyncClient.builder()
            .httpClient(transport)
            .asyncConfiguration(
                async -> async.advancedOption(FUTURE_COMPLETION_EXECUTOR, responseThreads)));
  }

  private <B extends DynamoDbBaseClientBuilder<B, C>, C extends AwsClient> C cached(B builder) {
    return open(
        withUrl(builder)
            .authSchemeProvider(operation -> UNSIGNED)
            .accountIdEndpointMode(AccountIdEndpointMode.DISABLED)
            .overrideConfiguration(endingWith(new OwnDestination(upstream.dynamodb()))));
  }

  private <B extends DynamoDbBaseClientBuilder<B, C>, C extends AwsClient> C direct(B builder) {
    return open(
        (cache.choices.hasUrl ? withUrl(builder) : builder)
            .overrideConfiguration(endingWith(new DirectCall.Watcher())));
  }

  private ClientOverrideConfiguration endingWith(ExecutionInterceptor last) {
    return overrides.toBuilder().addExecutionInterceptor(last).build();
  }

  /** The SDK refuses a URL if the environment asks for one of the other kinds of endpoint. */
  private <B extends DynamoDbBaseClientBuilder<B, ?>> B withUrl(B builder) {
    return builder
        .endpointOverride(upstream.dynamodb())
        .fipsEnabled(false)
        .dualstackEnabled(false)
        .endpointDiscoveryEnabled(false);
  }

  private <B extends DynamoDbBaseClientBuilder<B, C>, C extends AwsClient> C open(B builder) {
    synchronized (resources) { // A close holds this lock too, and so misses no client.
      cache.entrance.requireOpen();
      return resources.add(
          builder
              .region(Region.of(upstream.region()))
              .credentialsProvider(cache.credentials)
              .build());
    }
  }

  /** At the end each waiter makes its next call at once. That fails, and so no future hangs. */
  private static ScheduledExecutorService waiterThread(Resources resources) {
    ScheduledThreadPoolExecutor thread =
        new ScheduledThreadPoolExecutor(1, new DefaultThreadFactory("flywheel-waiters", true));
    resources.onClose(
        () -> {
          thread.shutdown();
          List.copyOf(thread.getQueue()).forEach(Runnable::run);
          thread.shutdownNow();
        });
    return thread;
  }

  /** As many as the SDK keeps. After the end a task runs where it is, so that no future hangs. */
  private static Executor responseThreads(Resources resources) {
    int threads = Math.max(8, Runtime.getRuntime().availableProcessors());
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory("flywheel-response", true),
            (task, closed) -> task.run());
    pool.allowCoreThreadTimeOut(true);
    resources.onClose(pool::shutdown);
    return pool;
  }
}
