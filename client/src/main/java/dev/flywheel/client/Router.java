package dev.flywheel.client;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static software.amazon.awssdk.utils.CompletableFutureUtils.forwardExceptionTo;
import static software.amazon.awssdk.utils.CompletableFutureUtils.forwardResultTo;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import software.amazon.awssdk.awscore.AwsClient;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbRequest;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbResponse;

/**
 * Takes each operation of one of the SDK's two interfaces to a memo, through the SDK to the cache,
 * or straight to the SDK.
 */
final class Router {
  private final LocalCache cache;
  private final AwsClient cached;
  private final Supplier<AwsClient> direct;
  private final boolean mayReuse;

  /**
   * @param cached the SDK's client whose {@link Transport} is the cache
   * @param direct the one with an HTTP client of its own
   */
  Router(LocalCache cache, AwsClient cached, Supplier<AwsClient> direct) {
    this.cache = cache;
    this.cached = cached;
    this.direct = direct;
    mayReuse = !isWatched(cached.serviceClientConfiguration().overrideConfiguration());
  }

  /** A synchronous operation throws its failure, and its future is complete. */
  CompletableFuture<DynamoDbResponse> call(Method operation, DynamoDbRequest request) {
    cache.entrance.requireOpen();
    AwsRequestOverrideConfiguration own = request.overrideConfiguration().orElse(null);
    if (OwnDestination.isIn(own)) {
      return cache.entrance.awaitedByClose(() -> around(operation, request));
    }
    // The SDK ends the call of a thread that has been interrupted, and loops rely on that.
    return mayReuse && ResponseMemos.suits(request, own) && !Thread.currentThread().isInterrupted()
        ? cache.responses.answer(request, same -> throughSdk(operation, same))
        : throughSdk(operation, request);
  }

  private CompletableFuture<DynamoDbResponse> throughSdk(
      Method operation, DynamoDbRequest request) {
    return cache.entrance.awaitedByClose(
        () -> mayReuse ? invoke(cached, operation, request) : intercepted(operation, request));
  }

  /** The application's interceptors may turn out to give it a destination of its own. */
  private CompletableFuture<DynamoDbResponse> intercepted(
      Method operation, DynamoDbRequest request) {
    CompletableFuture<DynamoDbResponse> first;
    try {
      first = invoke(cached, operation, request);
    } catch (OwnDestination.Found unsent) {
      return around(operation, request);
    }
    CompletableFuture<DynamoDbResponse> result = new CompletableFuture<>();
    var unused =
        forwardResultTo(
            first.exceptionallyCompose(
                failure -> {
                  if (!Calls.isCausedBy(failure, OwnDestination.Found.class)) {
                    return CompletableFuture.failedFuture(failure);
                  }
                  CompletableFuture<DynamoDbResponse> second = around(operation, request);
                  var unusedResult = forwardExceptionTo(result, second);
                  return second;
                }),
            result);
    return forwardExceptionTo(result, first);
  }

  private CompletableFuture<DynamoDbResponse> around(Method operation, DynamoDbRequest request) {
    DirectCall call = new DirectCall();
    return Calls.andFinally(
        () -> invoke(direct.get(), operation, call.attachTo(request)),
        failure -> call.ended(cache.backend, failure));
  }

  /**
   * Whether the application wants to see each call. Its interceptors may also turn equal requests
   * into different ones, as by adding a tenant's prefix, so no response can be reused.
   */
  private static boolean isWatched(ClientOverrideConfiguration settings) {
    return !settings.metricPublishers().isEmpty()
        || settings.executionInterceptors().stream()
            .filter(each -> !(each instanceof OwnDestination))
            .anyMatch(each -> !each.getClass().getName().startsWith("software.amazon.awssdk."));
  }

  @SuppressWarnings("unchecked") // An operation gives a response, or a future of one.
  private static CompletableFuture<DynamoDbResponse> invoke(
      AwsClient sdk, Method operation, DynamoDbRequest request) {
    try {
      Object result = operation.invoke(sdk, request);
      return result instanceof DynamoDbResponse response
          ? completedFuture(response)
          : (CompletableFuture<DynamoDbResponse>) result;
    } catch (InvocationTargetException thrown) {
      if (thrown.getCause() instanceof RuntimeException failure) {
        throw failure;
      }
      if (thrown.getCause() instanceof Error error) {
        throw error;
      }
      throw new IllegalStateException(thrown);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError("The SDK's interfaces are public", impossible);
    }
  }
}
