package dev.flywheel.proxy.upstream;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.lang.System.Logger.Level;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.core.useragent.BusinessMetricFeatureId;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.utils.IoUtils;

/**
 * The proxy's own AWS credentials. Providers block on files and networks, so a thread of their own
 * asks them every second, and requests take the latest answer. The providers cache and rotate.
 */
public final class Credentials implements AutoCloseable {
  /** Local backends want a signature of the right shape, and do not check it. */
  private static final AwsCredentials PLACEHOLDER =
      AwsBasicCredentials.builder()
          .accessKeyId("flywheel")
          .secretAccessKey("flywheel")
          .providerName("placeholders, as none were found and a loopback upstream needs none")
          .build();

  private static final System.Logger LOG = System.getLogger(Credentials.class.getName());

  private final AwsCredentialsProvider provider;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          new DefaultThreadFactory("flywheel-credentials", true));
  private volatile CompletableFuture<Void> nextRefresh = new CompletableFuture<>();
  private volatile CompletableFuture<AwsCredentials> latest = new CompletableFuture<>();

  // Owned by the thread.
  private String logged = "";

  public Credentials(AwsCredentialsProvider provider) {
    this.provider = provider;
    var unused = thread.scheduleWithFixedDelay(this::refresh, 0, 1, TimeUnit.SECONDS);
  }

  private Credentials(AwsCredentials fixed) {
    provider = () -> fixed;
    latest.complete(fixed);
  }

  /** For a backend in this process. They need no thread, and are not logged. */
  public static Credentials placeholders() {
    return new Credentials(PLACEHOLDER);
  }

  /**
   * Makes the upstream's region the whole JVM's, if it has none and the credentials need one. The
   * clients for a web identity and for {@code aws login} would otherwise ask instance metadata.
   */
  public static void lendRegion(Upstream upstream) {
    boolean needsRegion =
        SdkSystemSetting.AWS_WEB_IDENTITY_TOKEN_FILE.getStringValue().isPresent()
            || profileHasButLacks("login_session", "region");
    if (needsRegion && SdkSystemSetting.AWS_REGION.getStringValue().isEmpty()) {
      System.setProperty(SdkSystemSetting.AWS_REGION.property(), upstream.region());
    }
  }

  /** The SDK's default chain; for loopback, one that cannot reach instance metadata. */
  public static AwsCredentialsProvider defaultProvider(Upstream upstream) {
    return upstream.isLoopback() ? loopbackChain() : DefaultCredentialsProvider.builder().build();
  }

  /** The id of the key that requests are signed with now, or null while there is none. */
  public @Nullable String keyId() {
    CompletableFuture<AwsCredentials> now = latest;
    return now.isDone() && !now.isCompletedExceptionally() ? now.join().accessKeyId() : null;
  }

  /** Pending only until the first answer. It fails while there are no credentials. */
  public CompletableFuture<AwsCredentials> latest() {
    return latest;
  }

  /** Completes once the provider has next been asked, which is within about a second. */
  CompletableFuture<Void> refreshed() {
    return nextRefresh;
  }

  @Override
  public void close() {
    thread.shutdownNow();
    IoUtils.closeIfCloseable(provider, null);
  }

  private static AwsCredentialsProvider loopbackChain() {
    AwsCredentialsProviderChain.Builder chain =
        AwsCredentialsProviderChain.builder()
            .reuseLastProviderEnabled(false)
            .addCredentialsProvider(SystemPropertyCredentialsProvider.create())
            .addCredentialsProvider(EnvironmentVariableCredentialsProvider.create())
            .addCredentialsProvider(WebIdentityTokenFileCredentialsProvider.create());
    // A profile that assumes a role may take its source from instance metadata.
    if (profileHasButLacks("aws_access_key_id", "role_arn")) {
      chain.addCredentialsProvider(ProfileCredentialsProvider.create());
    }
    return chain
        .addCredentialsProvider(ContainerCredentialsProvider.builder().build())
        .addCredentialsProvider(() -> PLACEHOLDER)
        .build();
  }

  private static boolean profileHasButLacks(String present, String absent) {
    return ProfileFile.defaultProfileFile()
        .profile(ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow())
        .filter(profile -> profile.property(present).isPresent())
        .filter(profile -> profile.property(absent).isEmpty())
        .isPresent();
  }

  private void refresh() {
    CompletableFuture<Void> refresh = nextRefresh;
    nextRefresh = new CompletableFuture<>();
    CompletableFuture<AwsCredentials> before = latest;
    try {
      AwsCredentials credentials = provider.resolveCredentials();
      latest = CompletableFuture.completedFuture(credentials);
      before.complete(credentials);
      log(Level.INFO, "Upstream credentials: " + nameOf(credentials));
    } catch (RuntimeException | Error failure) { // Thrown on, it would end the timer for good.
      if (!stillGood(before)) {
        latest = CompletableFuture.failedFuture(failure);
        before.completeExceptionally(failure);
      }
      // The SDK's message lists each provider with why it failed, and holds no secret.
      log(Level.ERROR, "No AWS credentials for the upstream: " + failure.getMessage());
    }
    refresh.complete(null);
  }

  /** The SDK names a provider by a letter, which stands for a constant with a readable name. */
  private static String nameOf(AwsCredentials credentials) {
    String provider = credentials.providerName().orElse("an unnamed provider");
    List<String> codes = List.of(provider.split(",", -1));
    String names =
        Arrays.stream(BusinessMetricFeatureId.values())
            .filter(feature -> codes.contains(feature.value()))
            .map(feature -> feature.name().replace("CREDENTIALS_", "").replace("HTTP", "CONTAINER"))
            .collect(Collectors.joining(", "));
    return names.isEmpty() ? provider : names.toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  private static boolean stillGood(CompletableFuture<AwsCredentials> credentials) {
    return credentials.isDone()
        && !credentials.isCompletedExceptionally()
        && credentials.join().expirationTime().map(Instant.now()::isBefore).orElse(true);
  }

  private void log(Level level, String message) {
    String gist = level == Level.INFO ? message : level.name();
    if (!Objects.equals(gist, logged)) {
      logged = gist;
      LOG.log(level, message);
    }
  }
}
