package dev.flywheel.client;

import static java.util.Objects.requireNonNull;

import dev.flywheel.proxy.wiring.Resources;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.services.dynamodb.DynamoDbAsyncClient;

/** Makes a {@link FlywheelClient}. Each client that it builds has a cache of its own. */
public final class FlywheelClientBuilder {
  private final List<String> options = new ArrayList<>();
  private final Map<String, List<String>> tables = new HashMap<>();
  private @Nullable AwsCredentialsProvider credentials;
  private ClientOverrideConfiguration overrides = ClientOverrideConfiguration.builder().build();
  private MeterRegistry registry = Metrics.globalRegistry;

  FlywheelClientBuilder() {}

  /** Adds options, as {@link FlywheelClient#create} takes them. */
  public FlywheelClientBuilder options(String... more) {
    options.addAll(Options.words(more));
    return this;
  }

  /**
   * Gives a table its own {@code --item-ttl}, {@code --query-ttl}, {@code --stale-if-error} or
   * {@code --cache-scans}. With both lifetimes 0, it is not cached.
   */
  public FlywheelClientBuilder table(String name, String... own) {
    tables
        .computeIfAbsent(requireNonNull(name), first -> new ArrayList<>())
        .addAll(Options.words(own));
    return this;
  }

  /**
   * In place of the SDK's default chain. A thread of the client's asks it once a second, so its
   * answer must not depend on the thread. The client does not close it.
   */
  public FlywheelClientBuilder credentialsProvider(AwsCredentialsProvider provider) {
    credentials = requireNonNull(provider);
    return this;
  }

  /**
   * The SDK's own settings: retries, timeouts, interceptors and metric publishers. Of its headers,
   * the cache heeds {@code Cache-Control}, and passes on only those for tracing.
   */
  public FlywheelClientBuilder overrideConfiguration(ClientOverrideConfiguration configuration) {
    overrides = requireNonNull(configuration);
    return this;
  }

  public FlywheelClientBuilder overrideConfiguration(
      Consumer<ClientOverrideConfiguration.Builder> change) {
    return overrideConfiguration(overrides.toBuilder().applyMutation(change).build());
  }

  /** In place of Micrometer's global registry. */
  public FlywheelClientBuilder meterRegistry(MeterRegistry meters) {
    registry = requireNonNull(meters);
    return this;
  }

  /**
   * Starts the cache, and joins its fleet. Unless that is optional, it tries for ten seconds before
   * it returns, and takes no writes until it has joined.
   *
   * @throws IllegalArgumentException if it cannot start as asked, with a message that says why
   */
  public FlywheelClient build() {
    return start(Clients::sync);
  }

  /** As {@link #build}, for an application that needs only the asynchronous client. */
  public DynamoDbAsyncClient buildAsync() {
    return start(Clients::async);
  }

  private <C> C start(Function<Clients, C> first) {
    if (credentials == null
        && (overrides.defaultProfileName().isPresent()
            || overrides.defaultProfileFileSupplier().isPresent())) {
      throw new IllegalArgumentException(
          "The cache does not take credentials from the override configuration's profile: "
              + "give credentialsProvider a ProfileCredentialsProvider");
    }
    Choices choices = new Choices(options, tables);
    Resources resources = new Resources();
    try {
      LocalCache cache = new LocalCache(choices, credentials, registry, resources);
      return first.apply(new Clients(cache, overrides, resources));
    } catch (RuntimeException | Error failure) {
      resources.close();
      throw failure;
    }
  }
}
