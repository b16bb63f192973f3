package dev.flywheel.store;

import dev.flywheel.store.trigger.TriggerSettings;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;

/**
 * What a store offers besides its tables, and whom it may call: no other addresses than these. Set
 * the fields that are needed before the store is opened.
 */
public final class FeatureSettings {
  /** Of its ARNs and its replicas. */
  public String region = "us-east-1";

  /** Whether it leaves the data folder alone, and forgets all when it closes. */
  public boolean inMemory;

  /** A file or a folder of tables to create at the start. */
  public @Nullable Path seed;

  /** The other regions' stores. */
  public Map<String, URI> replicas = Map.of();

  /**
   * What calls to those are signed with, if anything. It is asked for each call, since keys change.
   */
  public Supplier<Optional<AwsCredentialsIdentity>> replicaKey = Optional::empty;

  /** Holds a folder for each bucket. Null for {@code buckets} in the data folder. */
  public @Nullable Path bucketDir;

  /** An S3 server, in place of those folders. */
  public @Nullable URI s3Endpoint;

  public @Nullable URI kinesisEndpoint;
  public List<TriggerSettings> triggers = List.of();

  /** How long auto scaling measures for each reading. */
  public Duration scalingPeriod = Duration.ofMinutes(1);
}
