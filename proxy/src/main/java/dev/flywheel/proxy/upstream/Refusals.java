package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Reply;
import dev.flywheel.proxy.upstream.Signer.Signature;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;

/**
 * Deals with the upstream's refusals of our own signature, which a client could do nothing about. A
 * request that was refused so has had no effect, and is safe to send again.
 */
record Refusals(Credentials credentials, UpstreamClock clock) {
  private static final String EXPIRED = "ExpiredTokenException";
  private static final Set<String> MAYBE_SKEW =
      Set.of("InvalidSignatureException", "RequestExpired", "RequestTimeTooSkewed");

  static boolean mayBeCurable(Reply reply) {
    String error = reply.status() < 500 ? reply.errorName() : "";
    return error.equals(EXPIRED) || MAYBE_SKEW.contains(error);
  }

  /**
   * Tries to remove the cause, and says whether a new signature would differ in what was refused.
   *
   * @param date the refusal's {@code Date} header
   */
  CompletableFuture<Boolean> cure(Reply refusal, Signature refused, @Nullable Instant date) {
    if (refusal.errorName().equals(EXPIRED)) {
      return credentials.refreshed().thenApply(done -> differFrom(refused.credentials()));
    }
    return CompletableFuture.completedFuture(date != null && clock.correct(refused.time(), date));
  }

  private boolean differFrom(AwsCredentials old) {
    return !credentials.latest().exceptionally(none -> old).join().equals(old);
  }
}
