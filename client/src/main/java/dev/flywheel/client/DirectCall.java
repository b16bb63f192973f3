package dev.flywheel.client;

import dev.flywheel.cache.CachingBackend;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.Footprint;
import dev.flywheel.protocol.Operation.Effect;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkServiceException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttribute;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbRequest;

/**
 * A call that goes around the cache, which must hear of it if it writes. Other credentials often
 * lead to the same table, and where they do not, an invalidation costs only a miss.
 */
final class DirectCall {
  /** The SDK refuses a name twice, even from two class loaders. */
  private static final ExecutionAttribute<DirectCall> CALL =
      new ExecutionAttribute<>(DirectCall.class.getName() + "@" + DirectCall.class.hashCode());

  private static final Set<Effect> CHANGING =
      Set.of(Effect.WRITES_ITEMS, Effect.ALTERS_TABLE, Effect.UNKNOWN);

  /**
   * Tells each call what the SDK sends for it. It is not told of every timeout, so it ends none.
   */
  static final class Watcher implements ExecutionInterceptor {
    @Override
    public void afterMarshalling(Context.AfterMarshalling call, ExecutionAttributes attributes) {
      byte[] body = call.requestBody().map(DirectCall::bytesOf).orElse(new byte[0]);
      Request request = HttpHeads.request(call.httpRequest(), body, Caller.BACKGROUND);
      if (!request.operation().effect().onlyReads()
          && CHANGING.contains(request.footprint().effect())) {
        attributes.getOptionalAttribute(CALL).ifPresent(own -> own.written = request.footprint());
      }
    }

    @Override
    public void beforeTransmission(
        Context.BeforeTransmission call, ExecutionAttributes attributes) {
      attributes.getOptionalAttribute(CALL).ifPresent(own -> own.unsettled.incrementAndGet());
    }

    @Override
    public void afterTransmission(Context.AfterTransmission call, ExecutionAttributes attributes) {
      if (!Reply.leavesOutcomeUnknown(call.httpResponse().statusCode())) {
        attributes.getOptionalAttribute(CALL).ifPresent(own -> own.unsettled.decrementAndGet());
      }
    }
  }

  /** The attempts that have had no answer, or one that does not say whether they landed. */
  private final AtomicInteger unsettled = new AtomicInteger();

  private volatile @Nullable Footprint written;

  DynamoDbRequest attachTo(DynamoDbRequest request) {
    return SdkValues.overridden(request, own -> own.putExecutionAttribute(CALL, this));
  }

  /** Call this before the application hears of the result. */
  void ended(CachingBackend cache, @Nullable Throwable failure) {
    Footprint footprint = written;
    if (footprint != null) {
      // A call that was given up may have an attempt that is only now being sent.
      boolean givenUp = failure != null && !Calls.isCausedBy(failure, SdkServiceException.class);
      cache.wentAround(footprint, givenUp || unsettled.get() > 0);
    }
  }

  private static byte[] bytesOf(RequestBody body) {
    try (InputStream in = body.contentStreamProvider().newStream()) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
